// Package target runs commands on this machine, on an Android device through adb, or on another
// machine through ssh. A command means the same on each.
package target

import (
	"context"
	"errors"
	"io"
	"time"
)

// Target is a place where commands run. An error means that the transport failed, or that ctx
// ended; a command that fails, or cannot be started, is an Exit. It runs one command at a time.
type Target interface {
	// Exec runs a command to its end. When it returns, for whatever reason, nothing that the
	// command started in its process group is left running, unless Command.KeepChildren is set.
	Exec(ctx context.Context, command Command) (Exit, error)
	// Start runs a command in the background until the Service is stopped.
	Start(ctx context.Context, command Command) (Service, error)
	// Put copies a local file or folder to the target, unless an identical one is there.
	Put(ctx context.Context, from, to string) error
	// Get opens a file of the target. A missing one gives an error that is fs.ErrNotExist.
	Get(ctx context.Context, path string) (io.ReadCloser, error)
	// TempDir makes an empty folder that lasts until Remove or Close.
	TempDir(ctx context.Context) (string, error)
	// Remove deletes a folder that TempDir made.
	Remove(ctx context.Context, dir string) error
	// FreePort returns a TCP port on which nothing listens, and which was not handed out lately.
	FreePort(ctx context.Context) (int, error)
	// Ping checks that the target answers, reconnecting where that is needed.
	Ping(ctx context.Context) error
	// Name is the target as a user would write it, such as "adb:SERIAL".
	Name() string
	// Close stops what is still running and removes our files.
	Close() error
}

// ErrLost is wrapped by every error that means the connection to a target failed.
var ErrLost = errors.New("the connection to the target was lost")

// Command is something to run.
type Command struct {
	Script string   // POSIX shell text
	Args   []string // the same command as words, when it has no shell syntax and so needs no shell
	Env    []string // NAME=value, added to the target's own
	Dir    string   // empty means the target's default
	CPUs   []int    // pins the command when not empty

	Timeout      time.Duration // 0 means none
	KeepChildren bool          // for hooks, which may start a daemon on purpose
}

// Exit is how a command ended.
type Exit struct {
	Code     int // 128+N after signal N; 126 or 127 when it could not be started
	TimedOut bool

	Wall  time.Duration // taken on the target
	Usage Usage

	// The output stays readable until the next Exec.
	Stdout, Stderr *io.SectionReader
}

// Usage is what a command consumed. What the target cannot tell is nil.
type Usage struct {
	User, System *time.Duration
	MaxRSS       *int64 // bytes
}

// Service is a command that runs in the background.
type Service interface {
	// Running reports whether the command has not exited yet.
	Running(ctx context.Context) (bool, error)
	// Stop ends its process group, politely first, and returns the end of its output.
	Stop(ctx context.Context) (tail string, err error)
}
