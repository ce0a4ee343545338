// Workload does a fixed amount of work that would show any competition from a harness.
package main

import (
	"bytes"
	"crypto/sha256"
	"log"
	"os"
	"runtime"
	"sync"
)

func main() {
	switch append(os.Args, "")[1] {
	case "print":
		print100MB()
	case "spin":
		useAllCores()
	default:
		log.Fatal("usage: workload print|spin")
	}
}

func print100MB() {
	block := bytes.Repeat([]byte("step 1234 of the workload went by without any news\n"), 1280)
	for left := 100_000_000; left > 0; left -= len(block) {
		if _, err := os.Stdout.Write(block); err != nil {
			log.Fatal(err)
		}
	}
}

func useAllCores() {
	var group sync.WaitGroup
	for range runtime.NumCPU() {
		group.Go(func() {
			var sum [sha256.Size]byte
			for range 1_000_000 {
				sum = sha256.Sum256(sum[:])
			}
		})
	}
	group.Wait()
}
