package gpureport

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// jsonObject is a JSON object that keeps the order and the exact text of its members, so that
// rewriting a file loses nothing that we do not know.
type jsonObject []jsonMember

type jsonMember struct {
	name  string
	value json.RawMessage
}

// get returns nil for a member that is absent or null.
func (o jsonObject) get(name string) json.RawMessage {
	for _, m := range o {
		if m.name == name && string(m.value) != "null" {
			return m.value
		}
	}
	return nil
}

func (o *jsonObject) set(name string, value json.RawMessage) {
	if i := slices.IndexFunc(*o, func(m jsonMember) bool { return m.name == name }); i >= 0 {
		(*o)[i].value = value
		return
	}
	*o = append(*o, jsonMember{name, value})
}

func (o jsonObject) encode() json.RawMessage {
	text := []byte{'{'}
	for i, m := range o {
		if i > 0 {
			text = append(text, ',')
		}
		name, _ := json.Marshal(m.name) // a string always encodes
		text = append(append(append(text, name...), ':'), m.value...)
	}
	return append(text, '}')
}

// parseObject reads valid JSON. It takes null, or nothing, for an empty object.
func parseObject(text json.RawMessage) (jsonObject, error) {
	if len(text) == 0 || string(text) == "null" {
		return nil, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return nil, fmt.Errorf("expected an object, found %s", excerpt(text))
	}
	var object jsonObject
	for decoder.More() {
		name, nameErr := decoder.Token()
		var value json.RawMessage
		if err := errors.Join(nameErr, decoder.Decode(&value)); err != nil {
			return nil, err
		}
		object.set(fmt.Sprint(name), value)
	}
	return object, nil
}

func excerpt(text json.RawMessage) string {
	return fmt.Sprintf("%.40s", bytes.Join(bytes.Fields(text), []byte(" ")))
}

// pythonConstants finds what Python's json module writes for values that JSON lacks. It matches
// strings too, so as to pass over them.
const pythonConstants = `"(?:[^"\\]|\\.)*"|NaN|-?Infinity`

// parseJSONFile reads a file's one object. Python's NaN and Infinity become null.
func parseJSONFile(name string, text []byte) (jsonObject, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, fmt.Errorf("%s: the file is empty", name)
	}
	if !json.Valid(text) {
		text = regexp.MustCompile(pythonConstants).ReplaceAllFunc(text, func(match []byte) []byte {
			if match[0] == '"' {
				return match
			}
			return []byte("null")
		})
	}
	var whole json.RawMessage
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &whole)); ok {
		line := 1 + bytes.Count(text[:max(0, syntax.Offset-1)], []byte("\n"))
		return nil, fmt.Errorf("%s:%d: not valid JSON: %w", name, line, syntax)
	}
	object, err := parseObject(whole)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return object, nil
}
