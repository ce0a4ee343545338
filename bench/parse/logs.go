package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
)

const trials = 16

// logShape says what a generated log holds.
type logShape struct {
	name   string
	size   int
	prefix string // before each timer line
	noise  int    // other lines for each timer line
}

const (
	barePrefix    = "[Rank 0] "
	stampedPrefix = "[2025-07-01 12:00:00,123] [INFO] [logging.py:107:log_dist] [Rank 0] "
)

var noiseLines = []string{
	"[2025-07-01 12:00:00,123] [INFO] [engine.py:1812:_load_batch] loaded shard %d of the training set, with 512 samples\n",
	"node-3:4121:4188 [1] NCCL INFO Channel 01/0 : 1[1] -> 0[0] via P2P/IPC/read, sequence %d\n",
	"[2025-07-01 12:00:00,124] [INFO] [logging.py:107:log_dist] [Rank 0] step=%d, skipped=0, lr=[0.0001], mom=[(0.9, 0.999)]\n",
	"UserWarning: this call is deprecated and will be removed in a future release (seen %d times)\n",
}

// logWriter writes a ZenFlow sweep whose values are random, and the same on every call.
type logWriter struct {
	logShape
	out     *bufio.Writer
	random  *rand.Rand
	written int
}

func (shape logShape) write(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := &logWriter{logShape: shape, out: bufio.NewWriterSize(file, 1<<20), random: rand.New(rand.NewPCG(1, 2))}
	for trial := range trials {
		update := 2 + trial&2
		w.printf("[Trial 1] pin_memory=%d, topk=0.%d, update=%d, overlap_step=%d (MASTER_PORT=29500)\n", trial>>3, 1+trial>>2&1, update, 1-trial&1)
		for w.written < shape.size/trials*(trial+1) {
			w.update(update)
		}
	}
	return errors.Join(w.out.Flush(), file.Sync(), file.Close())
}

func (w *logWriter) update(microsteps int) {
	for i := range microsteps {
		if i == microsteps-1 {
			w.timers(40, "optimizer_allgather", "optimizer_gradients", "optimizer_step")
		}
		w.timers(2, "selective_optimizer_update", "selective_optimizer_process", "selective_optimizer_step", "selective_optimizer_sync")
		w.timers(12, "fwd_microstep", "bwd_microstep", "bwd_inner_microstep", "bwd_allreduce_microstep", "step_microstep")
	}
	w.timers(100, "fwd", "bwd", "bwd_inner", "bwd_allreduce", "step")
}

func (w *logWriter) timers(typical float64, keys ...string) {
	w.printf("%stime (ms)", w.prefix)
	for _, key := range keys {
		w.printf(" | %s: %.2f", key, typical*(0.5+w.random.Float64()))
	}
	w.printf("\n")
	for range w.noise {
		w.printf(noiseLines[w.random.IntN(len(noiseLines))], w.random.IntN(100_000))
	}
}

func (w *logWriter) printf(format string, args ...any) {
	n, _ := fmt.Fprintf(w.out, format, args...) // Flush reports an error
	w.written += n
}
