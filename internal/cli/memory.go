package cli

import (
	"errors"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
)

// byteSize is the value of a flag such as --memory. Zero stands for the default.
type byteSize int64

func (b *byteSize) addFlag(command *cobra.Command) {
	command.Flags().Func("memory", "let the images at work take this `SIZE` together, such as 4GB (default 512MiB a core)", b.parse)
}

func (b *byteSize) parse(text string) error {
	// A bare number is more likely meant as megabytes or gigabytes than as bytes.
	const least, most = 1 << 20, 1 << 60
	size, err := humanize.ParseBytes(text)
	if err != nil || size < least || size > most {
		return errors.New("give a size with its unit, such as 500MB or 4GB")
	}
	*b = byteSize(size)
	return nil
}
