// Quickstart multiplies two matrices in tiles, on several threads, and prints its throughput.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"sync"
	"time"
)

const size = 256

type matrix [size][size]float32

func main() {
	tile := flag.Int("tile", 32, "the side of a tile, which must divide 256")
	threads := flag.Int("threads", 1, "how many goroutines share the rows")
	limit := flag.Duration("for", 250*time.Millisecond, "how long to keep multiplying")
	flag.Parse()
	if *tile < 1 || size%*tile != 0 || *threads < 1 {
		log.Fatalf("-tile must divide %d, and -threads must be at least 1", size)
	}

	a, b := new(matrix), new(matrix)
	for i := range size {
		for j := range size {
			a[i][j], b[i][j] = float32(math.Sin(float64(i+j))), float32(math.Cos(float64(i-j)))
		}
	}
	var product *matrix
	products, start := 0, time.Now()
	for ; products == 0 || time.Since(start) < *limit; products++ {
		product = multiply(a, b, *tile, *threads)
	}
	flops := 2 * size * size * size * float64(products) / time.Since(start).Seconds()
	fmt.Printf("corner: %.3f\nthroughput: %.4f GFLOP/s\n", product[0][0], flops/1e9)
}

func multiply(a, b *matrix, tile, threads int) *matrix {
	product := new(matrix)
	var group sync.WaitGroup
	for thread := range threads {
		group.Go(func() {
			for row := thread * tile; row < size; row += threads * tile {
				for inner := 0; inner < size; inner += tile {
					for column := 0; column < size; column += tile {
						addTile(product, a, b, row, inner, column, tile)
					}
				}
			}
		})
	}
	group.Wait()
	return product
}

func addTile(product, a, b *matrix, row, inner, column, tile int) {
	for i := row; i < row+tile; i++ {
		sums := product[i][column : column+tile]
		for k := inner; k < inner+tile; k++ {
			factor := a[i][k]
			for j, v := range b[k][column : column+tile] {
				sums[j] += factor * v
			}
		}
	}
}
