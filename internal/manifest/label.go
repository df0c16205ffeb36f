package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The words for each class, with those that spreadsheets write for true and false
// and that the public data sets give their folders.
var (
	forgedWords = strings.Fields(`1 true yes y wahr vrai verdadero vero forged forgery forgeries tampered tp
		fake fakes manipulated altered edited inpainted positive`)
	untouchedWords = strings.Fields(`0 false no n falsch faux falso untouched authentic au original originals
		real genuine pristine untampered clean negative`)
)

// plainLabel spells a number one way, however a spreadsheet showed it: 1,00 or 1E+00.
func plainLabel(label string) string {
	word := strings.TrimPrefix(fold(label), "'")
	if number, err := strconv.ParseFloat(strings.Replace(word, ",", ".", 1), 64); err == nil {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	return word
}

// isForged returns what a label means.
func (o Options) isForged(label string) (bool, error) {
	switch word := plainLabel(label); {
	case word == "":
		return false, errors.New("the label is empty: write 1 for forged or 0 for untouched")
	case o.Forged != "":
		return word == plainLabel(o.Forged), nil
	case slices.Contains(forgedWords, word):
		return true, nil
	case slices.Contains(untouchedWords, word):
		return false, nil
	}
	return false, fmt.Errorf("the label %q is not understood: use 1 or forged, and 0 or untouched, or name the forged class with --forged", label)
}
