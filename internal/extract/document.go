package extract

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"steadybench/internal/result"
)

// document is one JSON object of the input. It is valid until its reader returns.
type document struct {
	text []byte
	keys [][2]int // where the top-level keys stand in text
	line int      // where it begins
}

// has reports whether the object has all these keys at its top level.
func (d *document) has(keys ...string) bool {
	for _, key := range keys {
		if !slices.ContainsFunc(d.keys, func(at [2]int) bool { return string(d.text[at[0]:at[1]]) == key }) {
			return false
		}
	}
	return true
}

// mentions reports whether a key stands anywhere in the object.
func (d *document) mentions(key string) bool { return contains(d.text, `"`+key+`":`) }

// decodeInto fills target from JSON, and words a mismatch for users.
func decodeInto[T any](text []byte, target *T) error {
	err := json.Unmarshal(text, target)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	return err
}

// place ties an error to the line of the input where it lies.
func (d *document) place(err error) error {
	line := d.line
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && syntax.Offset <= int64(len(d.text)) {
		line += bytes.Count(d.text[:syntax.Offset], []byte("\n"))
	}
	return lineError{line, err}
}

// number is a JSON value that should be a number. Anything else, and an absent one, is missing.
type number struct {
	value float64
	known bool
}

func (n *number) UnmarshalJSON(text []byte) error {
	n.value = wholeNumber(bytes.Trim(text, `"`))
	n.known = known(n.value)
	return nil
}

// float gives NaN for a missing number.
func (n number) float() float64 {
	if !n.known {
		return math.NaN()
	}
	return n.value
}

// count gives 0 for a missing or absurd number.
func (n number) count() int {
	if n.value >= 0 && n.value <= math.MaxInt32 {
		return int(n.value)
	}
	return 0
}

// fields returns the object's members in order, each value as text.
func (d *document) fields() (result.Params, error) {
	var fields result.Params
	err := decodeInto(d.text, &fields)
	return fields, err
}

// numberIn returns the named field as a number, or NaN.
func numberIn(fields result.Params, name string) float64 {
	text, _ := fields.Get(name)
	return wholeNumber([]byte(text))
}

func textIn(fields result.Params, name string) string {
	text, _ := fields.Get(name)
	return text
}

func zip(names, values []string) result.Params {
	fields := make(result.Params, len(names))
	for i, name := range names {
		fields[i] = param(name, values[i])
	}
	return fields
}

// withValues returns the parameters that are not empty.
func withValues(params ...result.Param) result.Params {
	return slices.DeleteFunc(params, func(p result.Param) bool { return p.Value == "" || p.Value == "null" })
}

func param(name, value string) result.Param { return result.Param{Name: name, Value: value} }
