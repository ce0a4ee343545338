package store

import (
	"path/filepath"

	"golang.org/x/sys/unix"
)

func onNetwork(path string) bool {
	var info unix.Statfs_t
	return unix.Statfs(filepath.Dir(realPath(path)), &info) == nil && info.Flags&unix.MNT_LOCAL == 0
}
