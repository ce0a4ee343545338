package extract

import (
	"bytes"
	"slices"
	"strconv"

	"steadybench/internal/extract/scan"
	"steadybench/internal/lazy"
	"steadybench/internal/result"
)

var (
	busBandwidth     = higher("busbw", "GB/s")
	meanBusBandwidth = higher("avg_busbw", "GB/s")
	// ncclColumns are in the order of a row, out of place and then in place.
	ncclColumns = []result.Metric{
		lower("time", "us"), higher("algbw", "GB/s"), busBandwidth,
		detail(lower("in_place_time", "us")), detail(higher("in_place_algbw", "GB/s")), detail(higher("in_place_busbw", "GB/s")),
	}
)

var ncclTests = format{
	name:    "nccl-tests",
	aliases: []string{"nccl", "rccl-tests"},
	about:   "nccl-tests and rccl-tests: a case per message size, out of place unless named in_place",
	metrics: append(slices.Clip(ncclColumns), meanBusBandwidth),
	marks:   []string{"(elements)", "Avg bus bandwidth", "Collective test starting:", "Out of bounds values", " Using devices"},
	open: func(s *sink) reader {
		n := &ncclReader{sink: s}
		return reader{line: n.read}
	},
}

type ncclReader struct {
	*sink
	collective string
	ranks      int // 0 where the devices are not listed
	inDevices  bool
	inTable    bool
}

const ncclRowStart = `(?:^|[\s:])(\d+) +\d+ +([a-z]\w*) +`

var (
	// The redop and root may each be absent, a collective may have no in-place form, and a time stamp may follow.
	ncclRow = lazy.Regexp(ncclRowStart + `(?:([a-z]+) +)?(?:(-?\d+) +)?` +
		`([\d.e+]+) +([\d.]+) +([\d.]+) +(\S+) +([\d.e+]+|N/A) +([\d.]+|N/A) +([\d.]+|N/A) +(\S+)`)
	ncclBrokenRow = lazy.Regexp(ncclRowStart + `(?:sum|prod|min|max|avg|none|-?\d)`)
	ncclDevice    = lazy.Regexp(`\bRank +(\d{1,7}) .*\bPid `)
)

func (n *ncclReader) read(l *scan.Line) (follow bool) {
	if name, ok := after(l.Text, "Collective test starting:"); ok {
		n.collective = string(bytes.TrimSpace(name))
	}
	switch {
	case contains(l.Text, " Using devices"):
		n.ranks, n.inDevices, n.inTable = 0, true, false
	case contains(l.Text, "(elements)"):
		n.inDevices, n.inTable = false, contains(l.Text, "(GB/s)")
	case contains(l.Text, "Out of bounds values") && contains(l.Text, "FAILED"):
		n.fail("nccl-tests found wrong values in its results")
	case contains(l.Text, "Avg bus bandwidth"):
		r := record{settings: n.settings()}
		rest, _ := after(l.Text, "Avg bus bandwidth")
		r.put(meanBusBandwidth, numberAfter(rest, ":"))
		n.in.doubtEnd(l)
		n.emit(r)
		n.inTable = false
	case n.inTable:
		n.readRow(l.Text)
	case n.inDevices && contains(l.Text, "Pid "):
		if m := ncclDevice().FindSubmatch(l.Text); m != nil {
			n.ranks = max(n.ranks, int(wholeNumber(m[1]))+1)
		}
	}
	return n.inTable || n.inDevices
}

func (n *ncclReader) settings() result.Params {
	settings := withValues(param("collective", n.collective))
	if n.ranks > 0 {
		return settings.With("ranks", strconv.Itoa(n.ranks))
	}
	return settings
}

func (n *ncclReader) readRow(text []byte) {
	m := ncclRow().FindSubmatch(text)
	if m == nil {
		if m = ncclBrokenRow().FindSubmatch(text); m != nil {
			n.in.doubt("the row of size " + string(m[1]) + " is cut short or broken up by other output, and was left out")
		}
		return
	}
	r := record{
		params:   result.Params{param("size", string(m[1]))},
		settings: n.settings(),
		extras:   withValues(param("type", string(m[2])), param("redop", string(m[3])), param("root", string(m[4]))),
	}
	for i, cell := range slices.Concat(m[5:8], m[9:12]) {
		r.put(ncclColumns[i], wholeNumber(cell))
	}
	// Before 2.13 the column holds a rounding error, such as 2e-07, and not a count.
	if wholeNumber(m[8]) >= 1 || wholeNumber(m[12]) >= 1 {
		r.failure = "nccl-tests found wrong values at size " + string(m[1])
	}
	n.emit(r)
}
