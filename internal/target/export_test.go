package target

import (
	"testing"
	"time"
)

// Hurry shortens the waits for a target that does not answer.
func Hurry(tb testing.TB, limit time.Duration) {
	usualLimit, usualHeartbeat := askLimit, heartbeat
	askLimit, heartbeat = limit, limit/10
	tb.Cleanup(func() { askLimit, heartbeat = usualLimit, usualHeartbeat })
}
