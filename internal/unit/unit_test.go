package unit

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// The property tests draw the same inputs every time; -rapid.seed=0 draws new ones.
var _ = flag.Set("rapid.seed", "1")

func TestCommasFollowOneRule(t *testing.T) {
	for text, want := range map[string][2]float64{ // as thousands, and as decimals
		"3656,10": {3656.10, 3656.10}, "1,234.5": {1234.5, 1234.5}, "1.234,5": {1234.5, 1234.5}, "1,234,567": {1234567, 1234567},
		"0,123": {0.123, 0.123}, "1234,567": {1234.567, 1234.567}, "-1,5e3": {-1500, -1500}, "1,234": {1234, 1.234}, "1.234": {1.234, 1.234},
	} {
		for lone, want := range want {
			if got, ok := ParseNumber([]byte(text), Comma(lone)); !ok || got != want {
				t.Errorf("%s with rule %d: got %v, %v; want %v", text, lone, got, ok, want)
			}
		}
	}
}

func TestWhatIsNoFiniteDecimalIsRefused(t *testing.T) {
	for _, text := range []string{"", "-", ".", "inf", "NaN", "0x10", "1_000", "1e999", "1,2,3", "1.2.3", "12,34.5", "1,", " 1", "1 ms"} {
		if got, ok := ParseNumber([]byte(text), CommaThousands); ok {
			t.Errorf("%q read as %v", text, got)
		}
	}
}

func TestScanningStopsWhereTheNumberDoes(t *testing.T) {
	for text, want := range map[string]string{
		"12.5ms": "12.5", "1,234 tokens": "1,234", "3, 4": "3", "7.": "7", "1.e-05,": "1.e-05", "2e": "2", "-.5x": "-.5", "1.2.3": "", "x1": "",
	} {
		if _, length := ScanNumber([]byte(text), CommaThousands); text[:length] != want {
			t.Errorf("%q: took %q, want %q", text, text[:length], want)
		}
	}
}

func TestAnyPrintedNumberScansAsStrconvParsesIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		verb := rapid.SampledFrom([]string{"%.0f", "%.2f", "%.9f", "%g", "%E"}).Draw(t, "verb")
		text := fmt.Sprintf(verb, rapid.Float64Range(-1e18, 1e18).Draw(t, "value"))
		want, _ := strconv.ParseFloat(text, 64)
		if got, length := ScanNumber([]byte(text+" ms"), CommaThousands); got != want || length != len(text) {
			t.Fatalf("%s: got %v and length %d", text, got, length)
		}
	})
}

func TestHundredthsAreExact(t *testing.T) {
	for n := 0; n < 10_000_000; n += 1 + n/1000 {
		text := fmt.Sprintf("%d.%02d", n/100, n%100)
		want, _ := strconv.ParseFloat(text, 64)
		word := binary.LittleEndian.Uint64([]byte(text + " | fwd"))
		if length := HundredthsLength(word); length != len(text) || Hundredths(word, length) != want {
			t.Fatalf("%s: got length %d and %v", text, length, Hundredths(word, length))
		}
	}
}

func FuzzTheNumberReadersAgree(f *testing.F) {
	for _, seed := range []string{"12.34 | x", "1,234.5", "-1e5", "123456.78", "1.2\xff", ".25", "1.5 "} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, lone := range []Comma{CommaThousands, CommaDecimal} {
			value, length := ScanNumber(text, lone)
			if parsed, ok := ParseNumber(text[:length], lone); length > 0 && (!ok || parsed != value) || math.IsNaN(value) || math.IsInf(value, 0) {
				t.Fatalf("scanned %v of length %d; parsed %v, %v", value, length, parsed, ok)
			}
		}
		var padded [8]byte
		copy(padded[:], text)
		word := binary.LittleEndian.Uint64(padded[:])
		if length := HundredthsLength(word); length > 0 {
			if want, ok := ParseNumber(padded[:length], CommaDecimal); !ok || padded[length-3] != '.' || Hundredths(word, length) != want {
				t.Fatalf("%q read as %v", padded[:length], Hundredths(word, length))
			}
		}
	})
}

func TestUnitsConvertOnlyWithinADimension(t *testing.T) {
	for _, c := range []struct {
		from, to string
		want     float64 // 0 where they do not convert
	}{
		{"µs", "ms", 0.001}, {"seconds", "ns", 1e9}, {"GiB", "B", 1 << 30}, {"tokens/sec", "tok/ms", 0.001}, {"ns/op", "ns", 1}, {"GB/s", "MB/s", 1000},
		{"ms", "MB", 0}, {"tok/s", "1/s", 0}, {"Gb/s", "GB/s", 0}, {"s/it", "it/s", 0},
	} {
		if got, ok := Convert(1, c.from, c.to); got != c.want || ok != (c.want != 0) {
			t.Errorf("1 %s in %s: got %v, %v", c.from, c.to, got, ok)
		}
	}
}

func FuzzAnySpellingOfAUnitSettles(f *testing.F) {
	for _, seed := range []string{"tokens/sec", "µs", "/s", "t/s", "t/sec", "a/b/c", "kB"} {
		f.Add(seed, 1234.5)
	}
	f.Fuzz(func(t *testing.T, spelling string, value float64) {
		ours := Canonical(spelling)
		if converted, ok := Convert(1, spelling, ours); !ok || converted != 1 {
			t.Fatalf("1 %q is %v %q (%v)", spelling, converted, ours, ok)
		}
		if Format(value, ours) == "" {
			t.Fatal("printed nothing")
		}
	})
}

func TestASmallValueIsNeverPrintedAsZero(t *testing.T) {
	for value, want := range map[float64]string{0.00116: "1.160 ms", 1.46e-6: "1.460 us", 1e-12: "0.001000 ns", 0: "0 s"} {
		if got := Format(value, "s"); got != want {
			t.Errorf("%v s: got %q, want %q", value, got, want)
		}
	}
}

func TestAThresholdThatWouldDisarmAGateIsRefused(t *testing.T) {
	for _, text := range []string{"abc", "NaN", "-1", "inf", ""} {
		if got, err := ParsePercent(text); err == nil {
			t.Errorf("%q read as %v", text, got)
		}
	}
	if got, err := ParsePercent(" 2.5 %"); got != 0.025 || err != nil {
		t.Errorf("2.5%% read as %v, %v", got, err)
	}
}
