package scenarios

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v4"
)

func lineOf(n *yaml.Node) line { return line(n.Line) }

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

func newMap(at line) *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode, Line: int(at)} }

func newText(text string, at line) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Line: int(at)}
}

// items reads a lone value as a list of one.
func items(n *yaml.Node) []*yaml.Node {
	if n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}

// pairs yields the keys and values of a map, and nothing for any other node or nil.
func pairs(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if n == nil || n.Kind != yaml.MappingNode {
			return
		}
		for pair := range slices.Chunk(n.Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

func keysOf(n *yaml.Node) []string {
	var keys []string
	for key := range pairs(n) {
		keys = append(keys, key.Value)
	}
	return keys
}

func lookup(n *yaml.Node, name string) *yaml.Node {
	for key, value := range pairs(n) {
		if key.Value == name {
			return value
		}
	}
	return nil
}

// take removes a key from a map and returns its value, or nil.
func take(n *yaml.Node, name string) *yaml.Node {
	value := lookup(n, name)
	if value != nil {
		i := slices.Index(n.Content, value)
		n.Content = slices.Delete(n.Content, i-1, i+1)
	}
	return value
}

// put adds a key to a map, or to a null that it turns into one.
func put(n *yaml.Node, name string, value *yaml.Node) *yaml.Node {
	n.Kind = yaml.MappingNode
	n.Content = append(n.Content, newText(name, lineOf(value)), value)
	return value
}

func clone(n *yaml.Node) *yaml.Node {
	out := *n
	out.Content = make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		out.Content[i] = clone(child)
	}
	return &out
}
