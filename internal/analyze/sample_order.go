package analyze

import (
	"cmp"
	"slices"

	"steadybench/internal/result"
)

// placed is an execution that counts, with what sets it apart from others of its case.
type placed struct {
	*result.Execution
	experiment     *result.Experiment
	target, commit string
	shown          result.Params // target and commit, where they vary

	experimentRank, caseRank, targetRank, commitRank int
}

// label returns c with the target and commit that set it apart.
func (p *placed) label(c result.Case) result.Case {
	for _, param := range p.shown {
		c.Params = c.Params.With(param.Name, param.Value)
	}
	return c
}

// ranks numbers names in the order in which they are first met.
type ranks map[string]int

func (r ranks) of(name string) int {
	rank, ok := r[name]
	if !ok {
		rank = len(r)
		r[name] = rank
	}
	return rank
}

// place lists the executions that count in an order that does not depend on the order in which
// they ran. Experiments of different commits are pooled unless the user has named the commit.
func place(experiments []result.Experiment, named []string) []placed {
	var all []placed
	cases, targets, commits := ranks{}, ranks{}, ranks{}
	for i := range experiments {
		x := &experiments[i]
		for _, c := range x.Cases {
			cases.of(c.Key())
		}
		for _, host := range x.Hosts {
			targets.of(host.Target)
		}
		for _, commit := range x.Commits {
			commits.of(commit)
		}
		for e := range x.Standing() {
			p := placed{Execution: e, experiment: x, experimentRank: i, commit: e.Commit, caseRank: cases.of(e.Case.Key())}
			if !x.Spread {
				p.target = e.Target
			}
			if p.commit == "" && slices.Contains(named, result.CommitName) {
				p.commit = x.Commit
			}
			p.targetRank, p.commitRank = targets.of(p.target), commits.of(p.commit)
			all = append(all, p)
		}
	}
	showWhereVarying(all, result.TargetName, func(p *placed) string { return p.target })
	showWhereVarying(all, result.CommitName, func(p *placed) string { return p.commit })
	slices.SortStableFunc(all, func(a, b placed) int {
		return cmp.Or(a.caseRank-b.caseRank, a.targetRank-b.targetRank, a.commitRank-b.commitRank,
			a.experimentRank-b.experimentRank, a.Round-b.Round)
	})
	return all
}

func showWhereVarying(all []placed, name string, valueOf func(*placed) string) {
	values := ranks{}
	for i := range all {
		if value := valueOf(&all[i]); value != "" {
			values.of(value)
		}
	}
	if len(values) < 2 {
		return
	}
	for i := range all {
		if value := valueOf(&all[i]); value != "" {
			all[i].shown = append(all[i].shown, result.Param{Name: name, Value: value})
		}
	}
}

var roleOrder = []result.Role{result.Primary, result.Detail, result.Clock, result.Resource, result.Sensor}

// CompareRoles orders roles as tables show them.
func CompareRoles(a, b result.Role) int {
	return slices.Index(roleOrder, a) - slices.Index(roleOrder, b)
}

// arrangeMetrics gives every case's samples the same order: by role, then as first printed.
func arrangeMetrics(groups []*group) {
	metrics := ranks{}
	for _, g := range groups {
		for i := range g.samples {
			metrics.of(g.samples[i].Metric.Name)
		}
	}
	for _, g := range groups {
		slices.SortStableFunc(g.samples, func(a, b Sample) int {
			return cmp.Or(CompareRoles(a.Metric.Role, b.Metric.Role), metrics[a.Metric.Name]-metrics[b.Metric.Name])
		})
	}
}
