// Steadybench measures how fast a workload is, and whether a change made it faster.
package main

import (
	"os"

	"steadybench/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
