package doctor

import (
	"fmt"
	"io"
	"strings"

	"steadybench/internal/device"
	"steadybench/internal/render"
)

// Formats are those that Write takes.
var Formats = []render.Format{render.FormatText, render.FormatJSON}

var tones = map[device.Health]render.Tone{device.Good: render.Good, device.Absent: render.Faint, device.Warning: render.Warning}

// Write prints the diagnoses.
func Write(w io.Writer, diagnoses []Diagnosis, format render.Format, style render.Style) error {
	if format == render.FormatJSON {
		return render.JSON(w, struct {
			Schema  int         `json:"schema"`
			Targets []Diagnosis `json:"targets"`
		}{1, diagnoses})
	}
	pages := make([]string, len(diagnoses))
	for i, d := range diagnoses {
		pages[i] = d.text(style)
	}
	_, err := io.WriteString(w, strings.Join(pages, "\n"))
	return err
}

func (d Diagnosis) text(style render.Style) string {
	const healthWidth, checkWidth = len(device.Warning) + 2, len("temperature") + 2
	indent := strings.Repeat(" ", healthWidth+checkWidth)
	wrap := func(text string) string {
		if text = render.Plain(text); style.Width == 0 { // in a file, whole lines are easier to search
			return text
		}
		return strings.TrimPrefix(render.Wrap(indent+text, style.Columns(), indent), indent)
	}
	var page strings.Builder
	fmt.Fprintln(&page, style.Paint(render.Strong, render.Plain(d.Target+": "+d.Machine)))
	for _, fact := range d.Facts {
		fmt.Fprintln(&page, style.Paint(render.Faint, render.Plain("  "+fact.Name+": "+fact.Value)))
	}
	fmt.Fprintln(&page)
	for _, f := range d.Findings {
		fmt.Fprintf(&page, "%s%-*s%s\n", style.Paint(tones[f.Health], fmt.Sprintf("%-*s", healthWidth, f.Health)), checkWidth, render.Plain(f.Check), wrap(f.Found))
		if f.Advice != "" {
			fmt.Fprintln(&page, indent+wrap("→ "+f.Advice))
		}
	}
	return page.String()
}
