package slurm

import "os"

// resumptions never tells anything: no node runs Windows.
func resumptions() <-chan os.Signal { return nil }
