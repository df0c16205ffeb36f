package cli

import (
	"io"
	"strings"
	"testing"
)

func TestTheShellCompletesChoices(t *testing.T) {
	for line, want := range map[string]string{
		"scan --only":       "patch-fill",
		"outliers --method": "l1-2dppca",
		"embed --method":    "glram",
		"train --features":  "sift",
		"evaluate --split":  "random",
	} {
		var out strings.Builder
		Run(t.Context(), strings.Split("__complete "+line+" ", " "), nil, &out, io.Discard)
		if !strings.Contains(out.String(), want+"\n") {
			t.Errorf("%s offers %q, without %s", line, &out, want)
		}
	}
}
