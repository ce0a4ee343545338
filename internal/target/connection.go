package target

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"steadybench/internal/shell"
)

//go:embed remote.sh
var remoteFunctions string

// heartbeat is how often we check that a target still answers, and so tell it that we are still here.
var heartbeat = 5 * time.Second

// lease is how long a target waits for a heartbeat before it tidies up and frees its lock. When a
// network fails, it may not learn otherwise for hours that we are gone.
var lease = 40 * time.Second

// transport is what differs between adb and ssh.
type transport interface {
	// shell returns a client whose standard input goes to a shell on the target. The first of a
	// connection outlives the others.
	shell(first bool) *exec.Cmd
	// push returns a client that copies a file to an absolute path.
	push(ctx context.Context, from *os.File, to string) (*exec.Cmd, error)
	// places returns shell text that enters the default folder, and sets $scratch and $state.
	places() string
	close() error
}

// connection is two shells on a target. The worker runs commands. The keeper stays idle, so that it
// can answer heartbeats, end commands and hold the lock, and it tidies up when its input ends.
type connection struct {
	transport transport
	facts     map[string]string // what `describe` printed, and the folders
	dir       string            // ours on the target
	clean     bool              // bytes arrive unchanged

	alive context.Context // its cause is why the connection was lost
	lose  context.CancelCauseFunc

	keeperTurn sync.Mutex
	keeper     *session
	worker     *session // nil until it is needed
}

func connect(ctx context.Context, t transport) (*connection, error) {
	keeper, err := startSession(t.shell(true))
	if err != nil {
		return nil, err
	}
	c := &connection{transport: t, keeper: keeper}
	c.alive, c.lose = context.WithCancelCause(context.Background())
	if err := c.greet(ctx); err != nil {
		c.close()
		return nil, err
	}
	go c.watch(heartbeat, askLimit)
	return c, nil
}

// greet sets the keeper up. From then on it takes its requests as single lines.
func (c *connection) greet(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, askLimit, silence(askLimit))
	defer cancel()
	var said strings.Builder
	code, err := c.keeper.call(ctx, request{
		script: tidyFunction + remoteFunctions + c.transport.places() + ` && dir=${scratch%/}/steadybench-` + rand.Text()[:12] + ` &&
			mkdir -m 700 "$dir" && echo $$ >"$dir/keeper" && trap 'tidy "$dir"' EXIT && trap exit HUP TERM PIPE &&
			printf '%s\n' "dir=$dir" "home=$PWD" "state=$state" && describe`,
		output: &said, manner: inShell,
		// dash cannot read with a time limit.
		then: fmt.Sprintf(`lease="-t %.0f"; echo | read $lease line 2>/dev/null || lease=; while read -r $lease line; do eval "$line"; done; exit`, lease.Seconds()),
	})
	if err != nil {
		return err
	}
	if code != 0 {
		return fmt.Errorf("cannot make a temporary folder there: %s", lastLine(said.String()))
	}
	c.clean = strings.HasSuffix(said.String(), "bytes=\r:\n")
	c.facts = map[string]string{}
	for line := range strings.Lines(said.String()) {
		name, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "=")
		c.facts[name] = value
	}
	c.dir = c.facts["dir"]
	return nil
}

func silence(limit time.Duration) error { return lostError{fmt.Sprintf("no answer within %s", limit)} }

// watch notices a connection that breaks, or just falls silent, during a long command.
func (c *connection) watch(period, limit time.Duration) {
	for {
		select {
		case <-c.alive.Done():
			return
		case <-c.keeper.exited:
			c.lose(c.keeper.lost())
		case <-time.After(period):
			_, _ = c.keep(":", limit) // a failure loses the connection
		}
	}
}

// keep runs one line in the keeper. It takes no context, because cutting it short would end the keeper.
func (c *connection) keep(line string, limit time.Duration) (Answer, error) {
	c.keeperTurn.Lock()
	defer c.keeperTurn.Unlock()
	if err := context.Cause(c.alive); err != nil {
		return Answer{}, err
	}
	ctx, cancel := context.WithTimeoutCause(c.alive, limit, silence(limit))
	defer cancel()
	var said strings.Builder
	code, err := c.keeper.call(ctx, request{script: line, output: &said, manner: inShell})
	if err != nil {
		c.lose(err)
	}
	return Answer{Text: said.String(), Code: code}, err
}

// finish ends the job that a file in our folder lists.
func (c *connection) finish(name string, grace time.Duration) error {
	const dying = 10 * time.Second // as long as the shell function waits after SIGKILL
	_, err := c.keep(fmt.Sprintf(`finish "$dir/%s.job" %d`, name, grace/(100*time.Millisecond)), grace+dying+askLimit)
	return err
}

// work has the worker run a script. When ctx ends first, the worker is ended with it.
func (c *connection) work(ctx context.Context, r request) (int, error) {
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	ctx, release := c.whileAlive(ctx)
	defer release()
	err := c.hireWorker(ctx)
	var code int
	if err == nil {
		code, err = c.worker.call(ctx, r)
	}
	if err == nil {
		return code, nil
	}
	c.worker = nil
	if errors.Is(err, ErrLost) {
		c.lose(err)
	} else if lost := c.finish("worker", 0); lost != nil {
		return 0, errors.Join(err, lost)
	}
	return 0, err
}

// whileAlive returns a context that also ends when the connection is lost.
func (c *connection) whileAlive(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(c.alive, func() { cancel(context.Cause(c.alive)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

func (c *connection) hireWorker(ctx context.Context) (err error) {
	if err := context.Cause(c.alive); err != nil || c.worker != nil {
		return err
	}
	if c.worker, err = startSession(c.transport.shell(false)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, askLimit, silence(askLimit))
	defer cancel()
	// adbd and sshd give each shell a process group of its own.
	setup := fmt.Sprintf(`dir=%s; cd %s; echo "$$ ${dir##*/}-worker" >"$dir/worker.job"`, shell.Quote(c.dir), shell.Quote(c.facts["home"]))
	_, err = c.worker.call(ctx, request{script: tidyFunction + remoteFunctions + setup, output: io.Discard, manner: inShell})
	return err
}

// succeed ends what an earlier connection left, whose keeper may not know yet that it is lost. After a
// restart, its process numbers are other programs'.
func (c *connection) succeed(earlier *connection) error {
	dir := shell.Quote(earlier.dir)
	line := fmt.Sprintf("rm -f %s/*.job; tidy %[1]s", dir)
	if boot := c.facts["boot"]; boot != "" && boot == earlier.facts["boot"] {
		line = fmt.Sprintf(`{ read -r keeper <%s/keeper && kill -s KILL "$keeper"; } 2>/dev/null; tidy %[1]s`, dir)
	}
	_, err := c.keep(line, askLimit)
	return err
}

// close lets the keeper tidy up, if it can still hear us.
func (c *connection) close() {
	patience := 5 * time.Second
	if c.alive.Err() != nil {
		patience = 0
	}
	if c.worker != nil {
		c.worker.close(patience)
		c.worker = nil
	}
	c.keeperTurn.Lock()
	defer c.keeperTurn.Unlock()
	c.lose(lostError{"it was closed"})
	c.keeper.close(patience)
}
