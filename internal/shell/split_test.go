package shell_test

import (
	"slices"
	"testing"

	"steadybench/internal/shell"
)

func TestSplitUndoesJoin(t *testing.T) {
	words := []string{"plain", "", "two words", "it's", `back\slash\`, "''", "line\nbreak", "\xff"}
	if got := shell.Split(shell.Join(words...)); !slices.Equal(got, words) {
		t.Errorf("got %q, want %q", got, words)
	}
}
