// Manual writes the manual pages and shell completions that a release ships, into the folder it is given.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"steadybench/internal/cli"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: manual FOLDER")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(folder string) error {
	completions, man := filepath.Join(folder, "completions"), filepath.Join(folder, "man")
	if err := errors.Join(os.MkdirAll(completions, 0o755), os.MkdirAll(man, 0o755)); err != nil {
		return err
	}
	root := cli.Commands()
	root.DisableAutoGenTag = true
	return errors.Join(
		root.GenBashCompletionFileV2(filepath.Join(completions, "steadybench.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_steadybench")),
		root.GenFishCompletionFile(filepath.Join(completions, "steadybench.fish"), true),
		writePages(root, man),
	)
}

// writePages writes a page for the command and for each one under it.
func writePages(command *cobra.Command, folder string) error {
	for _, child := range command.Commands() {
		if !child.IsAvailableCommand() {
			continue
		}
		if err := writePages(child, folder); err != nil {
			return err
		}
	}
	if command.Long != "" { // it is laid out for a terminal, and would be read as Markdown
		command.Long = fmt.Sprintf("```\n%s\n```", command.Long)
	}
	var page bytes.Buffer
	compressed := gzip.NewWriter(&page)
	header := &doc.GenManHeader{Section: "1", Source: "steadybench", Manual: "User Commands"}
	if err := errors.Join(doc.GenMan(command, header, compressed), compressed.Close()); err != nil {
		return err
	}
	name := strings.ReplaceAll(command.CommandPath(), " ", "-") + ".1.gz"
	return os.WriteFile(filepath.Join(folder, name), page.Bytes(), 0o644)
}
