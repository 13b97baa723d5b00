package scenarios

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"dlxbench/internal/notation"
)

// origin remembers which keys of a map were given, and where. The library's
// own decoder keeps neither, and the rules that span keys need both.
type origin struct {
	start line
	given []givenKey
}

type givenKey struct {
	key string
	at  line
}

func (o *origin) setOrigin(from origin) { *o = from }

func (o *origin) has(key string) bool {
	return slices.ContainsFunc(o.given, func(g givenKey) bool { return g.key == key })
}

// at is the line of key, or of the whole map if key was left out.
func (o *origin) at(key string) line {
	for _, g := range o.given {
		if g.key == key {
			return g.at
		}
	}
	return o.start
}

// field is the key whose value is being decoded.
type field struct {
	key string
	tag reflect.StructTag
}

func (f field) needs(what string) bool { return strings.Contains(f.tag.Get("need"), what) }

func (f field) bounds() (least, greatest int64, ok bool) {
	if tag := f.tag.Get("range"); tag != "" {
		_, err := fmt.Sscan(tag, &least, &greatest)
		ok = err == nil
	}
	return least, greatest, ok
}

// nodeDecoder is a type that reads its own subtree.
type nodeDecoder interface {
	decodeNode(p *problems, n *yaml.Node, f field)
}

// decode fills v, part of a document, from n.
func decode(p *problems, n *yaml.Node, v reflect.Value, f field) {
	if p.err != nil {
		return
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch own, ok := v.Addr().Interface().(nodeDecoder); {
	case ok:
		own.decodeNode(p, n, f)
	case v.Kind() == reflect.Struct:
		decodeStruct(p, n, v, f)
	case v.Kind() == reflect.Slice:
		list := items(n)
		if len(list) == 0 && !slices.Contains([]string{"bind", "faults", "checks", "allow"}, f.key) {
			p.fail(lineOf(n), "%s: the list is empty; give at least one item", f.key)
		}
		v.Set(reflect.MakeSlice(v.Type(), len(list), len(list)))
		for i, item := range list {
			decode(p, item, v.Index(i), f)
		}
	case n.Kind != yaml.ScalarNode || isNull(n):
		p.fail(lineOf(n), "%s: expected a single value", f.key)
	default:
		if err := decodeScalar(n.Value, v, f); err != nil {
			p.fail(lineOf(n), "%s: %s %v", f.key, excerpt(n.Value), err)
		}
	}
	if most, err := strconv.Atoi(f.tag.Get("most")); err == nil && v.Kind() == reflect.Slice && v.Len() > most {
		p.fail(lineOf(n), "%s: there are %d; the limit is %d", f.key, v.Len(), most)
	}
}

func decodeStruct(p *problems, n *yaml.Node, v reflect.Value, f field) {
	if key := shorthands[f.key]; key != "" && n.Kind == yaml.ScalarNode && !isNull(n) {
		word := n
		n = newMap(lineOf(word))
		put(n, key, word)
	}
	keys, fields := keyedFields(v.Type())
	if n.Kind != yaml.MappingNode && !isNull(n) {
		p.fail(lineOf(n), "%s: expected a map with keys among %s", f.key, strings.Join(keys, ", "))
	}
	from := origin{start: lineOf(n)}
	for key, value := range pairs(n) {
		i := slices.Index(keys, key.Value)
		if _, err := strconv.Atoi(key.Value); err == nil && isNull(value) {
			p.fail(lineOf(key), "%s: a comma splits a number before %s; write one such as 1000 or 1_000", f.key, excerpt(key.Value))
		}
		if i < 0 {
			p.fail(lineOf(key), "unknown key %q in %s; %s", key.Value, f.key, suggest(key.Value, keys))
			return
		}
		if !isNull(value) {
			from.given = append(from.given, givenKey{key.Value, lineOf(key)})
			decode(p, value, v.FieldByIndex(fields[i].Index), field{key.Value, fields[i].Tag})
		}
	}
	for i, key := range keys {
		if (field{key, fields[i].Tag}).needs("key") && !from.has(key) {
			p.fail(from.start, "%s has no %q; add it", f.key, key)
		}
	}
	if owner, ok := v.Addr().Interface().(interface{ setOrigin(origin) }); ok {
		owner.setOrigin(from)
	}
}

// keyedFields lists the keys of a document struct, and the field of each.
func keyedFields(t reflect.Type) ([]string, []reflect.StructField) {
	var keys []string
	var fields []reflect.StructField
	for sf := range t.Fields() {
		if sf.IsExported() {
			key, _, _ := strings.Cut(sf.Tag.Get("yaml"), ",")
			keys, fields = append(keys, key), append(fields, sf)
		}
	}
	return keys, fields
}

func decodeScalar(text string, v reflect.Value, f field) error {
	if err := parseScalar(text, v, f); err != nil {
		return err
	}
	if least, greatest, ok := f.bounds(); ok && (v.Int() < least || v.Int() > greatest) {
		return fmt.Errorf("is out of range; write %d to %d", least, greatest)
	}
	if f.needs("positive") && (v.IsZero() || v.CanInt() && v.Int() < 0) {
		return fmt.Errorf("is too small; write a %s above 0", f.key)
	}
	return nil
}

func parseScalar(text string, v reflect.Value, f field) error {
	if own, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return own.UnmarshalText([]byte(text))
	}
	switch {
	case v.Kind() == reflect.Bool:
		b, err := notation.Bool(text)
		v.SetBool(b)
		return err
	case v.CanInt():
		n, err := notation.Integer(text)
		v.SetInt(n)
		return err
	}
	if words := strings.Fields(f.tag.Get("enum")); len(words) > 0 {
		if text = strings.ToLower(strings.TrimSpace(text)); !slices.Contains(words, text) {
			return fmt.Errorf("is unknown; %s", suggest(text, words))
		}
	}
	v.SetString(text)
	return nil
}

// excerpt shortens a value for an error message.
func excerpt(text string) string {
	if text == "" {
		return `""`
	}
	if runes := []rune(text); len(runes) > 40 {
		return string(runes[:40]) + "..."
	}
	return text
}
