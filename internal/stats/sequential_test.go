package stats

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestLooksRiseToTheLimit(t *testing.T) {
	for limit, want := range map[int][]int{2: {2}, 4: {3, 4}, 12: {3, 5, 8, 10, 12}, 50: {10, 20, 30, 40, 50}, 200: {10, 20, 40, 80, 120, 160, 200}} {
		if got := Looks(limit); !slices.Equal(got, want) {
			t.Errorf("Looks(%d) = %v, want %v", limit, got, want)
		}
	}
}

func TestTheBoundsAreThoseOfQuadraticSpending(t *testing.T) {
	for i, z := range []float64{3.090, 2.714, 2.473, 2.280, 2.114} { // Kim and DeMets, for five looks
		near(t, "z", distuv.UnitNormal.Quantile(1-SpentLevel(0.05, 50, 10*(i+1))/2), z, 0.002)
	}
}

func TestAPlanSpendsItsLevelWhereverTheTimeRunsOut(t *testing.T) {
	const trials = 20000
	r := seeded()
	for _, end := range []int{7, 25, 50} {
		bounds := map[int]float64{}
		for _, rounds := range append(Looks(50), end) {
			bounds[rounds] = distuv.UnitNormal.Quantile(1-SpentLevel(0.05, 50, rounds)/2) * math.Sqrt(float64(rounds))
		}
		alarms := 0.0
		for range trials {
			for rounds, sum := 1, 0.0; rounds <= end; rounds++ {
				sum += r.NormFloat64()
				if bound, look := bounds[rounds]; look && math.Abs(sum) > bound {
					alarms++
					break
				}
			}
		}
		near(t, "false alarms", alarms/trials, 0.05, 0.005)
	}
}
