package atomicfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// draft is a file that is being written beside the one that it will replace. Where the system
// allows, it has no name until it is whole, so that not even kill -9 leaves half of it behind.
type draft struct {
	*os.File
	name  string
	named bool
}

func newDraft(final string) (*draft, error) {
	dir := filepath.Dir(final)
	d := &draft{name: filepath.Join(dir, ".steadybench-"+rand.Text()[:10]+".tmp")}
	var err error
	if d.File, err = openNameless(dir); err == nil {
		return d, nil
	}
	// os.CreateTemp's mode 0600 would ignore the user's umask.
	d.File, err = os.OpenFile(d.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	d.named = true
	return d, err
}

// publish puts the draft in place of final.
func (d *draft) publish(final string) error {
	err := d.Sync()
	if err == nil && !d.named {
		err = giveName(d.File, d.name)
	}
	if err := errors.Join(err, d.Close()); err != nil {
		return err
	}
	return os.Rename(d.name, final)
}

// discard removes a draft that was not published.
func (d *draft) discard() {
	_, _ = d.Close(), os.Remove(d.name) // after publish there is nothing to close or remove
}
