package scan

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// Owners is a set of up to 64 parties that want lines, one bit each.
type Owners uint64

// Mark is a literal whose lines its owners want.
type Mark struct {
	Text   string
	Owners Owners
}

// A mark of at least MinIndexed bytes covers one of the four-byte grams that begin at every
// stride-th byte of a text. Looking up only those finds all marks in one pass, however many there are.
const (
	MinIndexed = stride + gramSize - 1
	gramSize   = 4
	stride     = 6
	hashBits   = 15
)

// Index finds many marks at once. It never changes, so scans may share it.
type Index struct {
	slots   [1 << hashBits]uint8 // a gram's hash to its bucket; 0 is none
	buckets [256][]candidate
}

type candidate struct {
	gram   uint32
	offset int // of the gram within the mark
	Mark
}

// NewIndex indexes marks of at least MinIndexed bytes.
func NewIndex(marks []Mark) *Index {
	index, used := &Index{}, 0
	for _, mark := range marks {
		for offset := range stride {
			gram := binary.LittleEndian.Uint32([]byte(mark.Text[offset : offset+gramSize]))
			slot := &index.slots[hash(gram)]
			if *slot == 0 {
				*slot = uint8(used%255) + 1
				used++
			}
			index.buckets[*slot] = append(index.buckets[*slot], candidate{gram, offset, mark})
		}
	}
	return index
}

func hash(gram uint32) uint32 { return gram * 0x9e3779b1 >> (32 - hashBits) }

// hit is a line that holds a mark.
type hit struct {
	start, end int // the line, without its newline
	at         int // where its first mark begins
	owners     Owners
}

// next returns the first sampled position from i on whose gram may belong to a mark, or len(text).
func (x *Index) next(text []byte, i int) int {
	slots := &x.slots
	for ; i+4*stride <= len(text); i += 4 * stride {
		group := (*[4 * stride]byte)(text[i:])
		if slots[hash(binary.LittleEndian.Uint32(group[:]))]|slots[hash(binary.LittleEndian.Uint32(group[stride:]))]|
			slots[hash(binary.LittleEndian.Uint32(group[2*stride:]))]|slots[hash(binary.LittleEndian.Uint32(group[3*stride:]))] != 0 {
			break
		}
	}
	for ; i+gramSize <= len(text); i += stride {
		if slots[hash(binary.LittleEndian.Uint32(text[i:]))] != 0 {
			return i
		}
	}
	return len(text)
}

// find appends, in order, the lines that hold a mark of one of the wanted owners.
func (x *Index) find(hits []hit, text []byte, wanted Owners) []hit {
	for i := x.next(text, 0); i < len(text); i = x.next(text, i+stride) {
		gram := binary.LittleEndian.Uint32(text[i:])
		bucket := x.buckets[x.slots[hash(gram)]]
		for j := range bucket {
			c := &bucket[j]
			at := i - c.offset
			if c.gram != gram || c.Owners&wanted == 0 || at < 0 || !hasPrefix(text[at:], c.Text) {
				continue
			}
			if last := len(hits) - 1; last >= 0 && at < hits[last].end {
				hits[last].owners |= c.Owners & wanted
			} else {
				hits = append(hits, lineAround(text, at, c.Owners&wanted, hits))
			}
		}
	}
	return hits
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func lineAround(text []byte, at int, owners Owners, before []hit) hit {
	h := hit{at: at, end: lineEnd(text, at), owners: owners}
	// Searching backwards is slow, and in a dense log the line follows the previous hit at once.
	if len(before) > 0 {
		h.start = before[len(before)-1].end + 1
	}
	if bytes.IndexByte(text[h.start:at], '\n') >= 0 {
		h.start = bytes.LastIndexByte(text[:at], '\n') + 1
	}
	return h
}

func lineEnd(text []byte, from int) int {
	if i := bytes.IndexByte(text[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(text)
}

// findLiteral appends, in order, the lines that hold a mark of any length.
func findLiteral(hits []hit, text []byte, mark Mark) []hit {
	first, literal := len(hits), []byte(mark.Text)
	for from := 0; from < len(text); {
		i := bytes.Index(text[from:], literal)
		if i < 0 {
			break
		}
		hits = append(hits, lineAround(text, from+i, mark.Owners, hits[first:]))
		from = hits[len(hits)-1].end + 1
	}
	return hits
}

// inOrder sorts the hits of several searches and joins those of one line.
func inOrder(hits []hit) []hit {
	slices.SortFunc(hits, func(a, b hit) int { return a.at - b.at })
	joined := hits[:0]
	for _, h := range hits {
		if last := len(joined) - 1; last >= 0 && joined[last].start == h.start {
			joined[last].owners |= h.owners
		} else {
			joined = append(joined, h)
		}
	}
	return joined
}
