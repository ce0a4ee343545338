// Package doctor says what a target is, what works there, and how steady it is now.
package doctor

import (
	"context"
	"errors"

	"steadybench/internal/device"
	"steadybench/internal/result"
	"steadybench/internal/slurm"
	"steadybench/internal/target"
)

// Diagnosis is what was found out about one target.
type Diagnosis struct {
	result.Host
	Findings []device.Finding `json:"findings"`
}

// Examine looks at each target in turn, and returns those that it got through before any error.
// With restore, it also puts back the settings that a killed sweep left changed.
func Examine(ctx context.Context, specs []string, restore bool) ([]Diagnosis, error) {
	var diagnoses []Diagnosis
	for _, spec := range specs {
		if slurm.IsTarget(spec) {
			diagnosis, err := examineSlurm(ctx, spec)
			if err != nil {
				return diagnoses, err
			}
			diagnoses = append(diagnoses, diagnosis)
			continue
		}
		expanded, err := target.Expand(ctx, spec)
		if err != nil {
			return diagnoses, err
		}
		for _, one := range expanded {
			diagnosis, err := examineTarget(ctx, one, restore)
			if err != nil {
				return diagnoses, err
			}
			diagnoses = append(diagnoses, diagnosis)
		}
	}
	return diagnoses, nil
}

func examineTarget(ctx context.Context, spec string, restore bool) (_ Diagnosis, err error) {
	t, err := target.Open(ctx, spec)
	if err != nil {
		return Diagnosis{}, err
	}
	defer func() { err = errors.Join(err, t.Close()) }()
	x, err := device.Examine(ctx, t, restore)
	if err != nil || x.Busy {
		return Diagnosis{x.Host, x.Findings}, err
	}
	steadiness, err := examineSteadiness(ctx, t)
	return Diagnosis{x.Host, append(x.Findings, steadiness...)}, err
}
