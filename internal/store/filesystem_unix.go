//go:build unix

package store

import (
	"path/filepath"

	"golang.org/x/sys/unix"
)

// canWrite reports whether we may change a file and put SQLite's side files beside it.
func canWrite(path string) bool {
	return unix.Access(path, unix.W_OK) == nil && unix.Access(filepath.Dir(realPath(path)), unix.W_OK) == nil
}
