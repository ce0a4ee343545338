package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"steadybench/internal/suggest"
)

// shape is how one kind of value is read. It carries its own JSON Schema, so that the loader and
// the schema for editors cannot drift apart.
type shape[V any] struct {
	schema *jsonschema.Schema
	read   func(n node, into *V) error
}

// field is one key of the mapping that fills a T.
type field[T any] struct {
	name string
	shape[T]
}

func key[T, V any](name, doc string, s shape[V], at func(*T) *V) field[T] {
	schema := s.schema.CloneSchemas()
	schema.Description = doc
	return field[T]{name, shape[T]{schema, func(n node, into *T) error { return s.read(n, at(into)) }}}
}

// extensionPrefix starts keys that are ignored, as a place for YAML anchors.
const extensionPrefix = "x-"

func object[T any](fields ...field[T]) shape[T] {
	schema := &jsonschema.Schema{
		Type: "object", Properties: map[string]*jsonschema.Schema{},
		PatternProperties:    map[string]*jsonschema.Schema{"^" + extensionPrefix: {}},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, f := range fields {
		schema.Properties[f.name] = f.schema
		schema.PropertyOrder = append(schema.PropertyOrder, f.name)
	}
	return shape[T]{schema, func(n node, into *T) error {
		entries, err := n.entries()
		if err != nil {
			return err
		}
		for _, entry := range entries {
			name := entry.Name.Value
			i := slices.Index(schema.PropertyOrder, name)
			switch {
			case strings.HasPrefix(name, extensionPrefix):
			case i < 0:
				return entry.Name.errorf("unknown key %q%s", name, suggest.Hint(name, schema.PropertyOrder))
			case entry.Value.isEmpty():
				// Commenting out a key's entries leaves the key behind.
			default:
				if err := fields[i].read(entry.Value, into); err != nil {
					return err
				}
			}
		}
		return nil
	}}
}

// list also takes a lone value for a list of one.
func list[V any](item shape[V]) shape[[]V] {
	schema := anyOf(&jsonschema.Schema{Type: "array", Items: item.schema.CloneSchemas()}, item.schema)
	return shape[[]V]{schema, func(n node, into *[]V) error {
		items, err := n.items()
		if err != nil {
			return err
		}
		*into = make([]V, len(items))
		for i, n := range items {
			if err := item.read(n, &(*into)[i]); err != nil {
				return err
			}
		}
		return nil
	}}
}

func mapping[V any](value shape[V]) shape[[]Named[V]] {
	schema := &jsonschema.Schema{Type: "object", AdditionalProperties: value.schema}
	return shape[[]Named[V]]{schema, func(n node, into *[]Named[V]) error {
		entries, err := n.entries()
		if err != nil {
			return err
		}
		*into = make([]Named[V], len(entries))
		for i, entry := range entries {
			(*into)[i].Name = entry.Name
			if err := value.read(entry.Value, &(*into)[i].Value); err != nil {
				return err
			}
		}
		return nil
	}}
}

func anyOf(schemas ...*jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: schemas}
}

func scalarSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Types: []string{"string", "number", "boolean"}}
}

func text() shape[Text] {
	return shape[Text]{scalarSchema(), func(n node, into *Text) (err error) {
		*into, err = n.text()
		return err
	}}
}

// scalar reads a value with the same function that reads its flag.
func scalar[V any](parse func(string) (V, error)) shape[V] {
	return shape[V]{scalarSchema(), func(n node, into *V) error {
		t, err := n.text()
		if err != nil {
			return err
		}
		if *into, err = parse(t.Value); err != nil {
			return t.errorf("%w", err)
		}
		return nil
	}}
}

func plain() shape[string] { return scalar(func(s string) (string, error) { return s, nil }) }

func oneOf[V ~string](choices ...V) shape[V] {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	s := scalar(func(word string) (V, error) {
		if lower := strings.ToLower(word); slices.Contains(names, lower) {
			return V(lower), nil
		}
		return "", fmt.Errorf("unknown value %q%s", word, suggest.Hint(word, names))
	})
	s.schema = &jsonschema.Schema{}
	for _, name := range names {
		s.schema.Enum = append(s.schema.Enum, name)
	}
	return s
}
