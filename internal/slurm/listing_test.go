package slurm

import (
	"slices"
	"testing"
)

func TestTheJobIDIsFoundAmongWhatSbatchPrints(t *testing.T) {
	for output, want := range map[string]jobID{
		"123\n": {"123", ""},
		"Notice: 2 days of maintenance; see 5\n123;gpu\n": {"123", "gpu"},
		"Submitted batch job 123 on cluster gpu\n":        {"123", "gpu"},
		"Submitted batch job 123\r\n40 hours are left\n":  {"123", ""},
		"quota is 95\n": {},
	} {
		if got, err := parseJobID(output); got != want || (err != nil) != (want == jobID{}) {
			t.Errorf("%q: got %v, %v; want %v", output, got, err, want)
		}
	}
}

func TestAListingGivesEachTaskOneState(t *testing.T) {
	for output, want := range map[string][]state{
		"CLUSTER: gpu\nours|13_0|RUNNING|n1|None\ntheirs|14_1|FAILED|n1|None":         {running, "", "", ""},
		"ours|13_[1-2%3]|PENDING||JobArrayTaskLimit":                                  {"", pending, pending, ""},
		"ours|13_[0,1-9:2]|PENDING||None":                                             {pending, pending, "", pending},
		"ours|13_0|CANCELLED+|n1\nours|13_1|CANCELLED by 1000|n1":                     {cancelled, cancelled, "", ""},
		"ours|13|CANCELLED||None\nours|13_1|TIMEOUT|n1|None":                          {cancelled, timedOut, cancelled, cancelled},
		"ours|13_1|TIMEOUT|n1|None\nours|13|CANCELLED|None assigned":                  {cancelled, timedOut, cancelled, cancelled},
		"ours|13_0|RUNNING|n1|None\nours|17_0|COMPLETED|n2|None":                      {running, "", "", ""},
		"ours|123+0|COMPLETED|n1\nours|123+1|RUNNING|n2\nours|123.batch|CANCELLED|n1": {running, running, running, running},
		"ours|13_0|OUT_OF_MEMORY|n1\nours|13_0.batch|COMPLETED|n1":                    {outOfMemory, "", "", ""},
	} {
		var got []state
		for _, e := range parseListing(output).byTask("ours", 4) {
			got = append(got, e.state)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}

func TestTheLargestArrayIsTheLowerOfTwoSettings(t *testing.T) {
	for config, want := range map[string]int{
		"": 1001, "MaxArraySize            = 4\n": 4, "MaxArraySize = 0\n": 0,
		"MaxArraySize = 100001\nSchedulerParameters = bf_continue,max_array_tasks=500\n": 500,
	} {
		if got := parseArraySize(config); got != want {
			t.Errorf("%q: got %d, want %d", config, got, want)
		}
	}
}
