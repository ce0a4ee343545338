//go:build unix

package store

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// unprivileged reports whether the test can go on. Permissions do not bind root, for whom it runs
// the test in another process, as nobody.
func unprivileged(t *testing.T) bool {
	const variable, nobody = "STORE_TEST_AS_NOBODY", 65534
	switch {
	case os.Getuid() != 0:
		return true
	case os.Getenv(variable) != "":
		check(t, syscall.Setuid(nobody))
		return true
	}
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), variable+"=1", "TMPDIR=/tmp", "GOTMPDIR=")
	if output, err := again.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	return false
}

func TestAReadOnlyStoreCanBeReadAndSaysWhyNotWritten(t *testing.T) {
	if !unprivileged(t) {
		return
	}
	l := newFile(t)
	s := opened(t, l)
	x := begun(t, s, "s", 1)
	check(t, s.Close())
	folder := filepath.Dir(l.file)
	for _, path := range []string{folder, l.file} {
		check(t, os.Chmod(path, 0o555))
		wantUntouched(t, l, func() {
			reader := must(OpenToRead(t.Context(), l))
			wantSame(t, *loaded(t, reader, x.ID), *x)
			check(t, reader.Close())
			_, err := Open(t.Context(), l)
			wantError(t, err, "read-only", "--store")
		})
		check(t, os.Chmod(path, 0o755))
	}
	check(t, os.Chmod(folder, 0o555))
	defer os.Chmod(folder, 0o755) //nolint:errcheck // removing the folder reports it
	for _, name := range []string{"new.db", "deeper/new.db"} {
		_, err := Open(t.Context(), Locate(name, folder))
		wantError(t, err, "read-only", "--store")
	}
}
