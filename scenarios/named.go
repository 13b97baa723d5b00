package scenarios

import (
	"iter"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"dlxbench/internal/notation"
)

// named is a map from the user's names that keeps the order of the file.
type named[T any] []namedValue[T]

type namedValue[T any] struct {
	name  string
	at    line
	value T
}

func (m *named[T]) add(name string, value T) {
	*m = append(*m, namedValue[T]{name: name, value: value})
}

// namedPairs holds a value to being a map whose keys pass check; hint says how to write one.
func namedPairs(p *problems, n *yaml.Node, of, hint string, check func(string) error) iter.Seq2[*yaml.Node, *yaml.Node] {
	if n.Kind != yaml.MappingNode {
		p.fail(lineOf(n), "%s: expected a map; %s", of, hint)
	}
	for key := range pairs(n) {
		if err := check(key.Value); err != nil {
			p.fail(lineOf(key), "%s: %s %v", of, excerpt(key.Value), err)
		}
	}
	return pairs(n)
}

func (m *named[T]) decodeNode(p *problems, n *yaml.Node, f field) {
	for key, value := range namedPairs(p, n, f.key, "write each as NAME: {...}", checkName) {
		item := namedValue[T]{name: key.Value, at: lineOf(key)}
		decode(p, value, reflect.ValueOf(&item.value).Elem(), field{key: f.key + "." + key.Value})
		*m = append(*m, item)
	}
}

func (m named[T]) MarshalYAML() (any, error) {
	out := newMap(0)
	for _, item := range m {
		var value yaml.Node
		if err := value.Encode(item.value); err != nil {
			return nil, err
		}
		out.Content = append(out.Content, textNode(item.name), &value)
	}
	return out, nil
}

// textNode writes text so that it reads back as text, never as a merge key.
func textNode(text string) *yaml.Node {
	n := newText(text, 0)
	if text == "<<" {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// table is a Table as written: YAML's own types decide those of its values.
type table Table

func (t *table) decodeNode(p *problems, n *yaml.Node, f field) {
	for key, value := range namedPairs(p, n, f.key, "write {NAME: VALUE}", checkKey) {
		if isNull(value) {
			continue
		}
		if *t == nil {
			*t = table{}
		}
		read := tableValue
		if f.key == "headers" && value.Kind == yaml.SequenceNode {
			read = headerList
		}
		var ok bool
		if (*t)[key.Value], ok = read(value); !ok {
			p.fail(lineOf(value), "%s: %s must be text, a 64-bit number, true or false; put it in quotes for text", f.key, key.Value)
		}
	}
}

// headerList reads single values and nulls, as in Celery's timelimit.
func headerList(n *yaml.Node) (any, bool) {
	list := make([]any, len(n.Content))
	for i, item := range n.Content {
		value, ok := tableValue(item)
		if !ok {
			return nil, false
		}
		if !isNull(item) {
			list[i] = value
		}
	}
	return list, true
}

func tableValue(n *yaml.Node) (any, bool) {
	switch n.Tag {
	case "!!bool":
		b, err := notation.Bool(n.Value)
		return b, err == nil
	case "!!int":
		i, err := notation.Integer(n.Value)
		return i, err == nil
	case "!!float":
		return notation.Number(n.Value)
	}
	return n.Value, n.Kind == yaml.ScalarNode
}

func (t table) MarshalYAML() (any, error) {
	var out named[any]
	for _, key := range slices.Sorted(maps.Keys(t)) {
		out.add(key, writtenValue(t[key]))
	}
	return out.MarshalYAML()
}

// writtenValue gives each float a point, without which 2.0 would read back as an integer.
func writtenValue(value any) any {
	switch v := value.(type) {
	case float64:
		text := strconv.FormatFloat(v, 'f', -1, 64)
		if !strings.Contains(text, ".") {
			text += ".0"
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!float", Value: text}
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = writtenValue(item)
		}
		return list
	}
	return value
}
