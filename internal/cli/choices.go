package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choose checks a flag's value, and puts it in lower case.
func choose[T ~string](flag string, value *string, choices ...T) error {
	if *value = strings.ToLower(*value); !slices.Contains(choices, T(*value)) {
		return fmt.Errorf("--%s is %q, but must be one of %s", flag, *value, strings.Join(words(choices), ", "))
	}
	return nil
}

// offer lets the shell complete a flag's value from its choices.
func offer[T ~string](command *cobra.Command, flag string, choices ...T) {
	if err := command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words(choices), cobra.ShellCompDirectiveNoFileComp)); err != nil {
		panic(err) // the flag is not defined
	}
}

func words[T ~string](choices []T) (words []string) {
	for _, choice := range choices {
		words = append(words, string(choice))
	}
	return words
}
