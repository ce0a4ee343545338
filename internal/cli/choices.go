package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const choicesAnnotation = "steadybench_choices"

// offerChoices records the values that a shell completes for a flag.
func offerChoices(cmd *cobra.Command, flag string, choices []string) {
	_ = cmd.Flags().SetAnnotation(flag, choicesAnnotation, choices) // fails only for an unknown flag
}

// completeChoices hands the choices to cobra, which keeps them and their commands for the life of
// the process. So it is called only when a shell asks: else every Run would leak its commands.
func completeChoices(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if choices := flag.Annotations[choicesAnnotation]; choices != nil {
			// This fails only for an unknown flag, or one that is registered already.
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
		}
	})
	for _, sub := range cmd.Commands() {
		completeChoices(sub)
	}
}
