package device

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// mostCPUs is the size of the kernel's usual affinity mask.
const mostCPUs = 1024

// ParseCPUs reads a list such as 0-3,6 or a hexadecimal mask such as 0xf0, and returns sorted numbers.
func ParseCPUs(text string) ([]int, error) {
	text = strings.TrimSpace(text)
	parse := parseCPUList
	if strings.HasPrefix(strings.ToLower(text), "0x") {
		parse = parseCPUMask
	}
	cpus := parse(text)
	if len(cpus) == 0 {
		return nil, fmt.Errorf("%q names no CPUs; write a list such as 0-3,6 or a mask such as 0xf0, with CPUs below %d", text, mostCPUs)
	}
	slices.Sort(cpus)
	return slices.Compact(cpus), nil
}

func parseCPUMask(text string) []int {
	mask, ok := new(big.Int).SetString(text, 0)
	if !ok || mask.BitLen() > mostCPUs {
		return nil
	}
	var cpus []int
	for cpu := range mask.BitLen() {
		if mask.Bit(cpu) == 1 {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// parseCPUList also takes the spaces with which the kernel separates some of its lists.
func parseCPUList(text string) []int {
	var cpus []int
	for _, item := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		if firstErr != nil || lastErr != nil || first > last || last >= mostCPUs {
			return nil
		}
		for cpu := first; cpu <= last; cpu++ {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// formatCPUs writes sorted CPU numbers as the kernel does: 0-3,6.
func formatCPUs(cpus []int) string {
	var items []string
	for i := 0; i < len(cpus); i++ {
		first := i
		for i+1 < len(cpus) && cpus[i+1] == cpus[i]+1 {
			i++
		}
		item := strconv.Itoa(cpus[first])
		if i > first {
			item += "-" + strconv.Itoa(cpus[i])
		}
		items = append(items, item)
	}
	return strings.Join(items, ",")
}
