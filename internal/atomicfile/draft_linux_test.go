package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFileHasNoNameUntilItIsWhole(t *testing.T) {
	dir := t.TempDir()
	probe, err := openNameless(dir)
	if err != nil {
		t.Skip("this file system has no nameless files:", err)
	}
	probe.Close()
	err = Write(filepath.Join(dir, "out"), func(io.Writer) error {
		entries, err := os.ReadDir(dir)
		if len(entries) > 0 {
			t.Errorf("a kill would leave %v", entries)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
