package target

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

const shellPath = "/bin/sh"

// ownFolder is a temporary folder on this machine that does not outlive us. A shell sleeps until we
// are gone, however that comes about, and then tidies it.
type ownFolder struct {
	dir      string
	keeper   *exec.Cmd
	lifeline io.Closer // the keeper wakes when this closes
}

func newOwnFolder(parent, prefix string) (*ownFolder, error) {
	dir, err := os.MkdirTemp(parent, prefix)
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, err
	}
	f := &ownFolder{dir: dir, keeper: exec.Command(shellPath, "-c", tidyFunction+`read -r _; tidy "$1"`, "steadybench-keeper", dir)}
	f.keeper.Dir = "/"
	detach(f.keeper)
	if f.lifeline, err = f.keeper.StdinPipe(); err == nil {
		err = f.keeper.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return f, nil
}

func (f *ownFolder) remove() error {
	_ = os.RemoveAll(f.dir) // quicker than the keeper, which also copes with read-only folders
	f.lifeline.Close()
	_ = f.keeper.Wait() // what it has left is reported below
	return os.RemoveAll(f.dir)
}
