package target

import (
	"errors"
	"slices"
)

// recentPorts remembers the ports handed out lately, on which a program may be about to listen.
type recentPorts []int

// take returns the first port from next that was not handed out lately. next gives 0 for a port in use.
func (r *recentPorts) take(next func() (int, error)) (int, error) {
	const remembered, tries = 256, 1000
	for range tries {
		port, err := next()
		if err != nil {
			return 0, err
		}
		if port != 0 && !slices.Contains(*r, port) {
			*r = append((*r)[max(0, len(*r)-remembered):], port)
			return port, nil
		}
	}
	return 0, errors.New("found no free port")
}
