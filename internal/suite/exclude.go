package suite

import (
	"slices"

	"steadybench/internal/formula"
	"steadybench/internal/result"
	"steadybench/internal/suggest"
)

type exclusion struct {
	source Text
	*formula.Expr
}

func compileExclusions(sources []Text, declared []string) ([]exclusion, error) {
	exclusions := make([]exclusion, len(sources))
	for i, source := range sources {
		expr, err := formula.Compile(source.Value)
		if err != nil {
			return nil, source.errorf("%w", err)
		}
		for _, name := range expr.Names() {
			if !slices.Contains(declared, name) {
				return nil, source.errorf("exclude names %q, which is not a parameter%s", name, suggest.Hint(name, declared))
			}
		}
		exclusions[i] = exclusion{source, expr}
	}
	return exclusions, nil
}

// isExcluded passes over an exclusion that names a parameter of another benchmark.
func isExcluded(c result.Case, exclusions []exclusion) (bool, error) {
	for _, e := range exclusions {
		if slices.ContainsFunc(e.Names(), func(name string) bool { _, has := c.Lookup(name); return !has }) {
			continue
		}
		holds, err := e.Holds(c.FormulaValues())
		if err != nil {
			return false, e.source.errorf("%w", err)
		}
		if holds {
			return true, nil
		}
	}
	return false, nil
}
