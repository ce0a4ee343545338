package extract

import (
	"bytes"
	"slices"
	"strings"

	"steadybench/internal/extract/scan"
	"steadybench/internal/lazy"
	"steadybench/internal/result"
	"steadybench/internal/unit"
)

var hfTrainer = format{
	name:    "hf-trainer",
	aliases: []string{"transformers"},
	about:   "Hugging Face Trainer: its logged dicts and train_results.json, each number under its own key",
	metrics: []result.Metric{
		hfMetric("train_samples_per_second"), hfMetric("train_runtime"), hfMetric("loss"), hfMetric("eval_samples_per_second"),
		hfMetric("train_steps_per_second"), hfMetric("train_tokens_per_second"), hfMetric("train_loss"), hfMetric("eval_loss"),
	},
	marks:  []string{"{'loss': ", "_runtime': ", " metrics *****"},
	claims: func(d *document) bool { return d.has("train_runtime") || d.has("eval_runtime") || d.has("log_history") },
	open: func(s *sink) reader {
		h := &hfReader{sink: s, keys: map[string]*hfKey{}}
		return reader{line: h.readLine, document: h.readDocument, flush: h.flush}
	},
}

func hfMetric(key string) result.Metric {
	m := guessed(key, "")
	switch {
	case strings.HasSuffix(key, "_tokens_per_second"):
		m = higher(key, "tok/s")
	case strings.HasSuffix(key, "_per_second"):
		m = higher(key, "1/s")
	case strings.HasSuffix(key, "_runtime"):
		m = lower(key, "s")
	case key == "epoch" || key == "step" || key == "num_input_tokens_seen":
		m.Reduce = result.ReduceLast
	}
	if slices.Contains([]string{"train_samples_per_second", "train_runtime", "loss", "eval_samples_per_second"}, key) {
		return m
	}
	return detail(m)
}

type hfReader struct {
	*sink
	keys     map[string]*hfKey
	standIns []*hfKey
	ended    bool // the last dict of training was its summary
}

type hfKey struct {
	gauge *gauge
	// standIn counts only where the summary never gives the key: a running total from a step's
	// line, or the rounded figure of the closing table.
	standIn    float64
	hasStandIn bool
}

func (h *hfReader) key(name []byte) *hfKey {
	k := h.keys[string(name)]
	if k == nil {
		k = &hfKey{gauge: h.gauge(hfMetric(snake(string(name))))}
		k.gauge.summary = hasPrefix(name, "train_") || hasPrefix(name, "eval_") || hasPrefix(name, "total_")
		h.keys[string(name)] = k
	}
	return k
}

func (h *hfReader) add(name []byte, value float64, standIn bool) {
	if !known(value) || !slices.ContainsFunc(name, isLetter) {
		return
	}
	k := h.key(name)
	if !standIn {
		k.gauge.add(value)
		return
	}
	if !k.hasStandIn {
		h.standIns = append(h.standIns, k)
	}
	k.standIn, k.hasStandIn = value, true
}

var hfTableRow = lazy.Regexp(`\b((?:train|eval|predict)_\w+) += +(?:(\d+):(\d\d):)?([\d.]+)\s*$`)

func (h *hfReader) readLine(l *scan.Line) (follow bool) {
	found := false
	for text := l.Text; ; found = true {
		start := bytes.Index(text, []byte("{'"))
		if start < 0 {
			break
		}
		dict, rest, closed := bytes.Cut(text[start+1:], []byte("}"))
		if !closed {
			return false
		}
		h.readDict(dict)
		text = rest
	}
	if found {
		return false
	}
	if m := hfTableRow().FindSubmatch(l.Text); m != nil {
		value := wholeNumber(m[4])
		if m[2] != nil {
			value += 3600*wholeNumber(m[2]) + 60*wholeNumber(m[3])
		}
		h.add(m[1], value, true)
		h.in.doubtEnd(l)
	}
	return contains(l.Text, " metrics *****") || contains(l.Text, " = ")
}

func (h *hfReader) readDict(dict []byte) {
	step := hasPrefix(dict, "'loss'")
	// Any program may print a dict with a loss. The Trainer's also have one of these.
	if !contains(dict, "'epoch'") && !contains(dict, "'learning_rate'") && !contains(dict, "_per_second'") {
		return
	}
	if step && h.ended {
		h.note("the log holds several trainings, and its figures are means over them; --split makes each a run")
	}
	h.ended = !step && (h.ended || hasPrefix(dict, "'train_runtime'"))
	for item := range bytes.SplitSeq(dict, []byte(", ")) {
		if name, text, ok := bytes.Cut(item, []byte("': ")); ok && hasPrefix(name, "'") {
			if value, ok := unit.ParseNumber(bytes.Trim(text, "'"), unit.CommaDecimal); ok {
				h.add(name[1:], value, step && hasPrefix(name, "'train_"))
			}
		}
	}
}

func (h *hfReader) readDocument(d *document) error {
	var state struct {
		History []result.Params `json:"log_history"`
	}
	err := decodeInto(d.text, &state)
	if err == nil && !d.has("log_history") {
		state.History = make([]result.Params, 1)
		state.History[0], err = d.fields()
	}
	for _, fields := range state.History {
		_, step := fields.Get("loss")
		for _, field := range fields {
			h.add([]byte(field.Name), wholeNumber([]byte(field.Value)), step && strings.HasPrefix(field.Name, "train_"))
		}
	}
	return err
}

func (h *hfReader) flush() {
	for _, k := range h.standIns {
		if k.hasStandIn = false; !k.gauge.started {
			k.gauge.add(k.standIn)
		}
	}
	h.standIns, h.ended = nil, false
}
