package atomicfile

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// openNameless opens a file in dir that vanishes with the process unless it is given a name.
func openNameless(dir string) (*os.File, error) {
	if _, err := os.Stat(descriptors); err != nil {
		return nil, err
	}
	return os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, 0o666)
}

const descriptors = "/proc/self/fd/"

func giveName(file *os.File, name string) error {
	return unix.Linkat(unix.AT_FDCWD, descriptors+strconv.Itoa(int(file.Fd())), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
}
