package store

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"slices"

	"steadybench/internal/result"
)

// reserveSize is enough for one execution without its logs, and for the summary after it.
const reserveSize = 256 << 10

// reserveRoom fills a claim's file, so that a disk that fills up during a run still has room for it.
// The bytes are random because some file systems compress. Without a reserve, a sweep still runs.
func (s *Store) reserveRoom(id int64) {
	lock := s.claims[id]
	if lock == nil || s.reserve != "" {
		return
	}
	filling := make([]byte, reserveSize)
	_, _ = rand.Read(filling) // documented never to fail
	if os.WriteFile(lock.Path(), filling, 0o666) == nil {
		s.reserve = lock.Path()
	} else {
		_ = os.Truncate(lock.Path(), 0)
	}
}

// addIntoReserve stores the execution that met a full disk, if need be without its readings.
func (s *Store) addIntoReserve(ctx context.Context, experimentID int64, e *result.Execution) error {
	s.mu.Lock()
	reserve := s.reserve
	s.reserve = ""
	s.mu.Unlock()
	if reserve == "" {
		return errors.New("no room was reserved")
	}
	if err := os.Truncate(reserve, 0); err != nil {
		return err
	}
	if err := s.add(ctx, experimentID, e, nil); !lacksRoom(err) {
		return err
	}
	return s.add(ctx, experimentID, withoutReadings(*e), nil)
}

func withoutReadings(e result.Execution) *result.Execution {
	e.Runs = slices.Clone(e.Runs)
	for r := range e.Runs {
		measurements := slices.Clone(e.Runs[r].Measurements)
		for m := range measurements {
			measurements[m].Readings = nil
		}
		e.Runs[r].Measurements = measurements
	}
	return &e
}
