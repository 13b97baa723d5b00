package scenarios

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// schema is the part of JSON Schema draft 7 that the language needs; editors support that draft best.
type schema struct {
	Dialect    string             `json:"$schema,omitempty"`
	Title      string             `json:"title,omitempty"`
	Ref        string             `json:"$ref,omitempty"`
	Type       string             `json:"type,omitempty"`
	Enum       []string           `json:"enum,omitempty"`
	Pattern    string             `json:"pattern,omitempty"`
	Minimum    *int64             `json:"minimum,omitempty"`
	Maximum    *int64             `json:"maximum,omitempty"`
	Items      *schema            `json:"items,omitempty"`
	MaxItems   int                `json:"maxItems,omitempty"`
	Required   []string           `json:"required,omitempty"`
	Properties map[string]*schema `json:"properties,omitempty"`
	Patterns   map[string]*schema `json:"patternProperties,omitempty"`
	Others     any                `json:"additionalProperties,omitempty"` // false or a *schema
	AnyOf      []*schema          `json:"anyOf,omitempty"`
	If         *schema            `json:"if,omitempty"`
	Then       *schema            `json:"then,omitempty"`
	Else       *schema            `json:"else,omitempty"`

	Definitions definitions `json:"definitions,omitempty"`
}

// definitions holds the schema of each document struct, whole and as a part of an overlay.
type definitions map[string]*schema

// Schema returns a JSON Schema of the language, read from the same tags as the decoder
// reads. It knows keys and single values; the rules that span keys are left to Plans.
func Schema() ([]byte, error) {
	d := definitions{}
	variant := d.object(reflect.TypeFor[document](), true)
	delete(variant.Properties, "nodes")
	delete(variant.Properties, "variants")
	file := func(partial bool) *schema {
		s := d.object(reflect.TypeFor[document](), partial)
		s.Properties["variants"] = orNull(mapOf(orNull(d.define("variant", variant))))
		s.Patterns = map[string]*schema{"^x-": {}}
		return s
	}
	return json.MarshalIndent(schema{
		Dialect: "http://json-schema.org/draft-07/schema#",
		Title:   "dlxbench scenario",
		// Variants may supply what the rest of the file leaves out.
		If: &schema{Required: []string{"variants"}}, Then: file(true), Else: file(false),
		Definitions: d,
	}, "", "  ")
}

func (d definitions) define(name string, s *schema) *schema {
	d[name] = s
	return &schema{Ref: "#/definitions/" + name}
}

func (d definitions) defineStruct(t reflect.Type, partial bool) *schema {
	name := strings.TrimSuffix(t.Name(), "Doc")
	if partial {
		name += "-overlay"
	}
	return d.define(name, d.object(t, partial))
}

// object describes a document struct. A partial one is merged with another, so it needs no key.
func (d definitions) object(t reflect.Type, partial bool) *schema {
	s := &schema{Type: "object", Properties: map[string]*schema{}, Others: false}
	keys, fields := keyedFields(t)
	for i, key := range keys {
		if key == "variants" {
			continue
		}
		f := field{key, fields[i].Tag}
		value := d.value(fields[i].Type, f, partial && rivals[key] == "")
		if t == reflect.TypeFor[strategyDoc]() && key == "type" {
			value = &schema{Enum: slices.Sorted(maps.Keys(strategies))}
		}
		if f.needs("key") && !partial {
			s.Required = append(s.Required, key)
		} else {
			value = orNull(value)
		}
		s.Properties[key] = value
	}
	return s
}

// value follows the cases of decode.
func (d definitions) value(t reflect.Type, f field, partial bool) *schema {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case t == reflect.TypeFor[table]() && f.key == "headers":
		return mapOf(orNull(anyOf(anyText(), &schema{Type: "array", Items: orNull(anyText())})))
	case t == reflect.TypeFor[table](), t == reflect.TypeFor[environment]():
		return mapOf(orNull(anyText()))
	case t == reflect.TypeFor[templateText]():
		return anyText()
	case t == reflect.TypeFor[doneDoc]():
		return anyOf(d.define("done", d.object(t, false)), &schema{Enum: doneWords})
	case t == reflect.TypeFor[workDoc]():
		return anyOf(d.defineStruct(t, partial), scalarSchema(reflect.TypeFor[duration](), f))
	case reflect.PointerTo(t).Implements(reflect.TypeFor[nodeDecoder]()): // a named
		member, _ := t.Elem().FieldByName("value")
		return mapOf(orNull(d.value(member.Type, field{}, partial)))
	case t.Kind() == reflect.Slice:
		item := d.value(t.Elem(), f, false) // an overlay replaces a list whole
		most, _ := strconv.Atoi(f.tag.Get("most"))
		return anyOf(&schema{Type: "array", Items: item, MaxItems: most}, item)
	case t.Kind() == reflect.Struct:
		if key := shorthands[f.key]; key != "" {
			return anyOf(d.defineStruct(t, partial), d.object(t, partial).Properties[key])
		}
		return d.defineStruct(t, partial)
	}
	return scalarSchema(t, f)
}

// numeral is a number as text: editors read 1_000 as text.
const numeral = `[+-]?[0-9_.]+([eE][+-]?[0-9]+)?`

func scalarSchema(t reflect.Type, f field) *schema {
	zero, one := new(int64(0)), new(int64(1))
	whole := &schema{Type: "integer"}
	if least, greatest, ok := f.bounds(); ok {
		whole.Minimum, whole.Maximum = &least, &greatest
	} else if f.needs("positive") {
		whole.Minimum = one
	}
	perSecond := anyOf(&schema{Type: "number", Minimum: zero, Maximum: new(int64(maxRate))}, textLike(numeral+` *(/ *s)?`))
	switch reflect.Zero(t).Interface().(type) {
	case duration, millis:
		return anyOf(textLike(`0|([0-9_.]+ *(ns|us|µs|ms|s|m|h) *)+`), &schema{Type: "number", Minimum: zero, Maximum: zero})
	case share:
		return anyOf(&schema{Type: "number", Minimum: zero, Maximum: one}, textLike(numeral+` *%?`))
	case rate:
		return perSecond
	case pace:
		return anyOf(perSecond, &schema{Enum: []string{"max"}})
	case factor:
		return anyOf(&schema{Type: "number", Minimum: one}, textLike(numeral))
	case byteSize:
		return anyOf(whole, textLike(numeral+` *[A-Za-z]*`))
	case int, int64:
		return anyOf(whole, textLike(numeral))
	case bool:
		return anyOf(&schema{Type: "boolean"}, textLike(`true|false|yes|no|on|off`))
	}
	if words := strings.Fields(f.tag.Get("enum")); len(words) > 0 {
		return &schema{Enum: words}
	}
	return anyText()
}

// anyText takes every single value, since a queue may be called 1 or true.
func anyText() *schema {
	return anyOf(&schema{Type: "string"}, &schema{Type: "number"}, &schema{Type: "boolean"})
}

func textLike(pattern string) *schema { return &schema{Type: "string", Pattern: "^(" + pattern + ")$"} }

func mapOf(value *schema) *schema { return &schema{Type: "object", Others: value} }

func orNull(s *schema) *schema { return anyOf(s, &schema{Type: "null"}) }

func anyOf(choices ...*schema) *schema {
	s := &schema{}
	for _, choice := range choices {
		if choice.AnyOf != nil {
			s.AnyOf = append(s.AnyOf, choice.AnyOf...)
		} else {
			s.AnyOf = append(s.AnyOf, choice)
		}
	}
	return s
}
