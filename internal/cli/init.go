package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"steadybench/internal/atomicfile"
	"steadybench/internal/shell"
	"steadybench/internal/suite"
)

// defaultSuiteFile is what init writes, and what run reads when it is given nothing.
const defaultSuiteFile = "steadybench.yaml"

func (a *app) initCommand() *cobra.Command {
	var schema bool
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented suite to start from",
		Long:  "Write a commented suite to start from, as " + defaultSuiteFile + " unless FILE is given.",
		Example: `  steadybench init && steadybench run
  steadybench init --schema > suite.schema.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if schema {
				return a.printSchema()
			}
			return a.writeStarter(append(args, defaultSuiteFile)[0])
		},
	}
	cmd.Flags().BoolVar(&schema, "schema", false, "print the suite's JSON Schema, for editors")
	return cmd
}

func (a *app) printSchema() error {
	schema, err := suite.Schema()
	if err != nil {
		return err
	}
	a.say("%s\n", schema)
	return nil
}

func (a *app) writeStarter(path string) error {
	write := func(w io.Writer) error {
		_, err := io.WriteString(w, suite.Starter)
		return err
	}
	if path == "-" {
		return explainOutput(write(a.Out))
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already and is left as it is; name another file", path)
	}
	if err := atomicfile.Write(path, write); err != nil {
		return err
	}
	fmt.Fprintf(a.Err, "Wrote %s. Try it with: steadybench run %s\n", path, shell.Quote(path))
	return nil
}
