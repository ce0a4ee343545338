package render

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"steadybench/internal/unit"
)

// The property tests draw the same inputs every time; -rapid.seed=0 draws new ones.
var _ = flag.Set("rapid.seed", "1")

func TestPlainLetsNoControlCodeThrough(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m":  "red",
		"\x1b]0;title\x07after": "after",
		"\x1b]52;c;unended":     `\x1b]52;c;unended`,
		"a\r\nb\tc":             `a\r\nb\tc`,
		"\u009b2J \u202eevil":   `\u009b2J \u202eevil`,
		"\x9b 日本語 é":            "\uFFFD 日本語 é",
		"\x1b\x1b[0m[2J":        `\x1b[2J`,
	} {
		if got := Plain(text); got != want {
			t.Errorf("Plain(%q) = %q; want %q", text, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		if got := Plain(string(rapid.SliceOf(rapid.Byte()).Draw(t, "text"))); strings.ContainsFunc(got, unicode.IsControl) {
			t.Fatalf("%q holds a control", got)
		}
	})
}

func TestJSONLeavesNoControlForATerminal(t *testing.T) {
	var out bytes.Buffer
	if err := JSON(&out, "\x1b\u009b<é>"); err != nil || out.String() != `"\u001b\u009b<é>"`+"\n" {
		t.Errorf("got %s, %v", &out, err)
	}
}

func TestMarkdownEscapesMarkupButNotSnakeCase(t *testing.T) {
	want := "prefill_tps \\_\\_init\\_\\_ \\`a\\|b\\` !\\[x\\](y) &lt;b&gt; &amp;amp; \\$1"
	if got := Markdown("prefill_tps __init__ `a|b` ![x](y) <b> &amp; $1"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWideCharactersKeepColumnsInLine(t *testing.T) {
	table := Table{Columns: []Column{{Title: "name"}, {Title: "n", Right: true}}, Rows: [][]Cell{Cells("日本語", "1"), Cells("e\u0301", "22")}}
	var out bytes.Buffer
	if err := table.Write(&out, FormatText, Style{}); err != nil || out.String() != "name     n\n日本語   1\ne\u0301       22\n" {
		t.Errorf("got %v:\n%s", err, &out)
	}
}

func TestFittedTextsStayDistinctAndWithinTheWidth(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "b", " ", "--flag=1 ", "語", "\x1b[0m", strings.Repeat("x", 40)})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 12), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		table := Table{Columns: []Column{{Title: "name"}}}
		for _, one := range rapid.SliceOfNDistinct(text, 1, 8, rapid.ID).Draw(t, "texts") {
			table.Rows = append(table.Rows, Cells(one))
		}
		width := rapid.IntRange(narrowestLabel, 80).Draw(t, "width")
		table.Fit(width, 0)
		seen := map[string]bool{}
		for _, row := range table.Rows {
			if seen[row[0].Text] || Width(row[0].Text) > width {
				t.Fatalf("in %d columns: %+v", width, table.Rows)
			}
			seen[row[0].Text] = true
		}
	})
}

func TestWrapLosesNothingButSpaces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("ab 語")), 0, 300, -1).Draw(t, "text")
		wrapped := Wrap(text, 20, "  ")
		for line := range strings.SplitSeq(wrapped, "\n") {
			if Width(line) > 20 {
				t.Fatalf("%q is too wide", line)
			}
		}
		if strings.Join(strings.Fields(wrapped), "") != strings.Join(strings.Fields(text), "") {
			t.Fatalf("got %q", wrapped)
		}
	})
}

func TestEveryValueOfAColumnKeepsThreeDigits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.Map(rapid.Float64Range(-12, 15), func(exponent float64) float64 { return math.Pow(10, exponent) })
		values := rapid.SliceOfN(value, 1, 4).Draw(t, "values")
		sc := newScale(rapid.SampledFrom([]string{"", "s", "B", "ns/op"}).Draw(t, "unit"), values)
		for _, v := range values {
			printed, err := strconv.ParseFloat(sc.print(v), 64)
			if back, _ := unit.Convert(printed, sc.unit, sc.from); err != nil || math.Abs(back/v-1) > 0.005 {
				t.Fatalf("%g %s prints as %s %s", v, sc.from, sc.print(v), sc.unit)
			}
		}
	})
}

func TestASmallDeviationIsNotShownAsZero(t *testing.T) {
	if got := newScale("", []float64{1234.5}).printBeside(0.021, 1234.5); got != "0.02" {
		t.Errorf("got %s", got)
	}
}

func TestANoteThatCasesShareIsPrintedOnce(t *testing.T) {
	var notes Notes
	notes.Add("", "", "the last line is cut")
	for i := range 6 {
		notes.Add(fmt.Sprint("n=", i), "tps", "everywhere")
		if i > 0 {
			notes.Add(fmt.Sprint("n=", i), "tps", "mostly")
		}
	}
	notes.Add("n=0", "tps", "once\x1b[2J")
	notes.Add("n=0", "loss", "once\x1b[2J")
	var out bytes.Buffer
	notes.Write(&out)
	want := "note: the last line is cut\nnote: tps: everywhere\nnote: tps of n=1 and 4 more cases: mostly\nnote: tps, loss of n=0: once\n"
	if out.String() != want {
		t.Errorf("got\n%s", &out)
	}
}

func TestAMistakenFormatIsRefusedWithTheChoices(t *testing.T) {
	for name, want := range map[string]string{"jsno": `did you mean "json"?`, "parquet": "cannot write parquet; choose from text, md", "yaml": "choose from"} {
		if _, err := ParseFormat(name, TableFormats); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v lacks %q", name, err, want)
		}
	}
}
