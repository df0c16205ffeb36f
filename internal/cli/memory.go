package cli

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
)

// byteSize is the value of --memory.
type byteSize int64

func (b *byteSize) addFlag(command *cobra.Command) {
	command.Flags().Var(b, "memory", "`SIZE`, such as 4GB, that the images at work may take together (default 512MiB a core)")
}

func (b *byteSize) Set(text string) error {
	// A bare number is more likely meant as megabytes or gigabytes than as bytes.
	const least, most = 1 << 20, 1 << 60
	size, err := humanize.ParseBytes(text)
	if err != nil || size < least || size > most {
		return errors.New("give a size with its unit, such as 500MB or 4GB")
	}
	*b = byteSize(size)
	return nil
}

func (b *byteSize) String() string { return fmt.Sprint(int64(*b)) }
func (b *byteSize) Type() string   { return "size" }
