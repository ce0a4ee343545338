package target

import (
	"errors"
	"io"
	"os"
)

// spool is a nameless local file that holds one stream of the last command's output. Its zero value
// is ready for reset.
type spool struct {
	file   *os.File
	used   bool
	shared bool // a process that is still running may write to it
}

// reset leaves the spool empty, and writable by nobody but the next command.
func (s *spool) reset(dir string) error {
	if s.file == nil || s.shared {
		s.close()
		file, err := NamelessFile(dir)
		*s = spool{file: file}
		return err
	}
	if !s.used {
		return nil
	}
	s.used = false
	return s.file.Truncate(0)
}

// contents returns what has been written so far.
func (s *spool) contents() (*io.SectionReader, error) {
	size, err := s.file.Seek(0, io.SeekEnd)
	s.used = size > 0
	return io.NewSectionReader(s.file, 0, size), err
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
	}
}

// NamelessFile opens a file for appending that vanishes when it is closed, however we end.
func NamelessFile(dir string) (*os.File, error) {
	named, err := os.CreateTemp(dir, "steadybench-output-")
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(named.Name(), os.O_RDWR|os.O_APPEND, 0)
	return file, errors.Join(err, named.Close(), os.Remove(named.Name()))
}

// output is the two streams of the last command.
type output struct{ stdout, stderr spool }

func (o *output) reset(dir string) error {
	return errors.Join(o.stdout.reset(dir), o.stderr.reset(dir))
}

// attach makes the output readable through exit.
func (o *output) attach(exit *Exit) error {
	var outErr, errErr error
	exit.Stdout, outErr = o.stdout.contents()
	exit.Stderr, errErr = o.stderr.contents()
	return errors.Join(outErr, errErr)
}

func (o *output) close() {
	o.stdout.close()
	o.stderr.close()
}
