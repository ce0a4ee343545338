package extract

import (
	"math"
)

// Lines without a rank count only where no line has one, and a launcher's rank only where DeepSpeed gives none.
const (
	noLines      = math.MaxInt
	noRank       = noLines - 1
	launcherRank = 1 << 30
)

// printedRank reads the rank from what stands before a line's timers.
func printedRank(prefix []byte) int {
	if hasSuffix(prefix, rankZero+" ") {
		return 0
	}
	for i, label := range [...]string{"[Rank ", "rank=", "[rank", "[default", "[1,", "worker-"} {
		if rest, ok := after(prefix, label); ok && len(rest) > 0 && isDigit(rest[0]) {
			rank, _ := leadingNumber(rest)
			if rank < launcherRank && i < 2 {
				return int(rank)
			} else if rank < launcherRank {
				return launcherRank + int(rank)
			}
		}
	}
	if rank, rest := leadingNumber(prefix); rank >= 0 && rank < launcherRank && hasPrefix(rest, ": ") {
		return launcherRank + int(rank) // srun --label
	}
	return noRank
}
