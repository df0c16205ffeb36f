package evaluation

import (
	"fmt"
	"strings"
)

// Table returns the confusion table and the rates, for people to read.
func (f Figures) Table() string {
	var text strings.Builder
	const layout = "%-10s %14v %11v\n"
	fmt.Fprintf(&text, layout, "", "called forged", "not called")
	fmt.Fprintf(&text, layout, "forged", f.TruePositives, f.FalseNegatives)
	fmt.Fprintf(&text, layout+"\n", "untouched", f.FalsePositives, f.TrueNegatives)
	rate := func(name string, share *float64, interval *Interval) {
		if share != nil {
			fmt.Fprintf(&text, "%-9s %5.1f %%   (95 %% interval %.1f to %.1f)\n", name, 100**share, 100*interval[0], 100*interval[1])
		}
	}
	rate("Accuracy", f.Accuracy, f.AccuracyInterval)
	rate("TPR", f.TPR, f.TPRInterval)
	rate("FPR", f.FPR, f.FPRInterval)
	if f.AUC != nil {
		fmt.Fprintf(&text, "%-9s %5.3f\n", "ROC area", *f.AUC)
	}
	return text.String()
}

// SetsTable returns a line for each set, for people to read.
func SetsTable(sets []SetFigures) string {
	var text strings.Builder
	width := len("set")
	for _, set := range sets {
		width = max(width, len([]rune(set.label())))
	}
	const layout = "%-*s %9s %9s %6s %9s %6v\n"
	fmt.Fprintf(&text, layout, width, "set", "found", "located", "F1", "false", "doubt")
	ratio := func(part, whole int) string {
		if whole == 0 {
			return "-"
		}
		return fmt.Sprintf("%d/%d", part, whole)
	}
	for _, set := range sets {
		f1 := "-"
		if set.F1 != nil {
			f1 = fmt.Sprintf("%.3f", *set.F1)
		}
		fmt.Fprintf(&text, layout, width, set.label(), ratio(set.Found, set.Forged), ratio(set.Located, set.Masked), f1, ratio(set.False, set.Untouched), set.Doubt)
	}
	return text.String()
}
