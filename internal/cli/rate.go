package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// rate is the value of --false-flag-rate. Zero leaves it to the library.
type rate float64

func (r *rate) addFlag(command *cobra.Command) {
	command.Flags().Func("false-flag-rate", "`SHARE` of good images that may be flagged, such as 0.01 or 1% (default 0.5%)", r.parse)
}

func (r *rate) parse(text string) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		value /= 100
	}
	if err != nil || !(value > 0 && value < 0.5) {
		return errors.New("give a share above 0 and below 0.5, such as 0.01, or a percentage, such as 1%")
	}
	*r = rate(value)
	return nil
}
