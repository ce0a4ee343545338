package doctor

import (
	"strings"
	"testing"

	"steadybench/internal/device"
)

func TestLoadIsTheShareOfTicksThatWereNotIdle(t *testing.T) {
	const perCPU = "cpu0 1 1 1 1 1 1 1 1 0 0\ncpu1 1 1 1 1 1 1 1 1 0 0\n"
	before, after := "cpu  100 0 50 1000 10 0 0 0 7 0\n"+perCPU, "cpu  115 0 55 1070 15 0 0 5 22 0\n"+perCPU
	if busy, cpus, known := parseLoad(before + after); busy != 0.5 || cpus != 2 || !known {
		t.Errorf("got %g of %d CPUs", busy, cpus)
	}
	for _, text := range []string{"grep: /proc/stat: No such file or directory\n", before, before + before} {
		if _, _, known := parseLoad(text); known {
			t.Errorf("%q gave a load", text)
		}
	}
}

// By the usual power tables, a change of half a deviation takes 64 runs a side.
func TestNoiseIsPutAsTheRunsThatAChangeWouldTake(t *testing.T) {
	if f := judgeNoise([]float64{0.09, 0.1, 0.11}); f.Health != device.Warning || !strings.Contains(f.Found, "10.0%") || !strings.Contains(f.Advice, "about 64 runs") {
		t.Errorf("got %+v", f)
	}
	if f := judgeNoise([]float64{0.099, 0.1, 0.101}); f.Health != device.Good || f.Advice != "" {
		t.Errorf("got %+v", f)
	}
}

func TestAPartitionsKindsOfNodeAreAddedUp(t *testing.T) {
	partitions := parsePartitions("gpu*|up|2-00:00:00|3/1/0/4|gpu:a100:4\ngpu*|up|2-00:00:00|0/2/0/2|gpu:h100:8\nold|down|infinite|0/0/1/1|(null)\n")
	findings, err := judgePartitions(partitions, "")
	if err != nil || len(findings) != 2 || findings[1].Health != device.Warning ||
		findings[0].Found != "gpu (the default): 3 of 6 nodes idle, time limit 2-00:00:00, gpu:a100:4, gpu:h100:8" {
		t.Errorf("got %+v, %v", findings, err)
	}
}
