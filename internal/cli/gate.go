package cli

import "steadybench/internal/result"

// gateError turns a gate's decision into the command's exit status.
func gateError(gate result.Gate) error {
	switch gate.Outcome {
	case result.GateFailed:
		return exitError{exitRegression, gate.Reason}
	case result.GateIncomplete:
		return exitError{exitRunsFailed, gate.Reason}
	case result.GateEmpty:
		return exitError{exitBadInput, gate.Reason}
	}
	return nil
}
