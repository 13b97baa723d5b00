package scenarios

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// shorthands gives, for a key that takes a word in place of a map, the key that the word stands for.
var shorthands = map[string]string{"strategy": "type", "to": "queue", "checks": "check"}

// assignment is a PATH=VALUE, with the flag that gave it.
type assignment struct{ flag, text string }

// setter applies one assignment to a tree.
type setter struct {
	*problems
	at    line
	value string
	edits *[]strategyEdit
}

func applySet(p *problems, root *yaml.Node, i int, edits *[]strategyEdit) {
	s := setter{problems: p, at: line(-i - 1), edits: edits}
	path, value, ok := cutAssignment(p.sets[i].text)
	if !ok {
		p.fail(s.at, "write PATH=VALUE, such as publishers.shop.rate=500; the value null removes a key")
		return
	}
	s.value = value
	s.walk(root, keywords, path)
}

// cutAssignment splits at the first = outside brackets.
func cutAssignment(text string) (path, value string, ok bool) {
	bracketed := false
	for i, r := range text {
		switch {
		case r == '[' || r == ']':
			bracketed = r == '['
		case r == '=' && !bracketed:
			path, value = strings.TrimSpace(text[:i]), strings.TrimSpace(text[i+1:])
			return path, value, path != "" && value != ""
		}
	}
	return "", "", false
}

// cutSegment takes the first step off a path. Names may hold dots, so the
// longest existing one that fits wins.
func cutSegment(path string, kind keyKind, existing []string) (segment, rest string) {
	if inside, ok := strings.CutPrefix(path, "["); ok {
		segment, rest, _ = strings.Cut(inside, "]")
		return segment, strings.TrimPrefix(rest, ".")
	}
	end := strings.IndexAny(path, ".[")
	if end < 0 || kind == tableNames {
		return path, ""
	}
	for _, name := range existing {
		after, ok := strings.CutPrefix(path, name)
		if ok && len(name) > end && (after == "" || after[0] == '.' || after[0] == '[') {
			end = len(name)
		}
	}
	return path[:end], strings.TrimPrefix(path[end:], ".")
}

func (s setter) read(kind keyKind) *yaml.Node {
	return readTree(s.problems, []byte(s.value), kind, func(int) line { return s.at })
}

func (s setter) walk(n *yaml.Node, kind keyKind, path string) {
	key, rest := cutSegment(path, kind, keysOf(n))
	if n.Kind == yaml.SequenceNode {
		s.walkList(n, key, rest)
		return
	}
	if n.Kind == yaml.ScalarNode && !isNull(n) {
		s.fail(s.at, "%q is a single value and has no %q; end the path before it", n.Value, key)
		return
	}
	if kind == keywords {
		key = strings.ToLower(key)
	}
	child := lookup(n, key)
	if kind == userNames && child != nil && strings.HasPrefix(path, key+".") {
		// In orders.dlq.ttl with only orders declared, "dlq" may be the rest of a name.
		if next, more := cutSegment(rest, keywords, nil); more != "" && !slices.Contains(memberKeys(), strings.ToLower(next)) {
			s.fail(s.at, "the scenario has no %q there, and %q is not a key of %q; check the spelling", key+"."+next, next, key)
			return
		}
	}
	if rest == "" {
		s.assign(n, kind, key)
		return
	}
	if kind == keywords && key == "strategy" {
		field, _ := cutSegment(rest, keywords, nil)
		*s.edits = append(*s.edits, strategyEdit{int(-s.at - 1), n, strings.ToLower(field)})
	}
	switch {
	case child == nil && kind == userNames:
		s.fail(s.at, "the scenario has no %q there; %s", key, suggest(key, keysOf(n)))
		return
	case child == nil:
		child = put(n, key, newMap(s.at))
	case kind == keywords && shorthands[key] != "" && child.Kind == yaml.ScalarNode:
		word := *child
		*child = *newMap(lineOf(&word))
		put(child, shorthands[key], &word)
	}
	s.walk(child, kind.under(key), rest)
}

func (s setter) walkList(n *yaml.Node, index, rest string) {
	i, err := strconv.Atoi(index)
	switch {
	case err != nil || i < 0 || i >= len(n.Content):
		s.fail(s.at, "%q is not a place in a list of %d; count from [0]", index, len(n.Content))
	case rest == "":
		n.Content[i] = s.read(keywords)
	default:
		s.walk(n.Content[i], keywords, rest)
	}
}

// assign gives key the value whole, as an overlay of that one key would after emptying it.
func (s setter) assign(n *yaml.Node, kind keyKind, key string) {
	if old := lookup(n, key); old != nil {
		*old = *newText("", s.at)
	}
	change := newMap(s.at)
	put(change, key, s.read(kind.under(key)))
	n.Kind = yaml.MappingNode
	overlay(s.problems, n, change, kind)
}

// memberKeys are the keys that can follow a name in a path.
func memberKeys() []string {
	var all []string
	for _, member := range []any{exchangeDoc{}, queueDoc{}, publisherDoc{}, consumerDoc{}, serviceDoc{}, replayDoc{}} {
		keys, _ := keyedFields(reflect.TypeOf(member))
		all = append(all, keys...)
	}
	return all
}

// strategyEdit is an assignment to one key of a consumer's strategy.
type strategyEdit struct {
	index    int // among the assignments
	consumer *yaml.Node
	key      string
}

// applySets applies the assignments and reports which of them took effect. One that sets a
// key which this variant's strategy does not take is undone, since it is meant for other
// variants. That is decided last, as a later assignment may change the strategy.
func applySets(p *problems, root *yaml.Node) (applied []bool) {
	var edits []strategyEdit
	for i := range p.sets {
		applySet(p, root, i, &edits)
		applied = append(applied, true)
	}
	known, _ := keyedFields(reflect.TypeFor[strategyDoc]())
	for _, edit := range edits {
		doc := lookup(edit.consumer, "strategy")
		var kind string
		if given := lookup(doc, "type"); given != nil {
			kind = strings.ToLower(given.Value)
		}
		s, exists := strategies[kind]
		if s.takes(edit.key) || !slices.Contains(known, edit.key) || !exists && kind != "" {
			continue // right, or a mistake that the decoder names
		}
		applied[edit.index] = false
		if take(doc, edit.key); doc != nil && doc.Kind == yaml.MappingNode && len(doc.Content) == 0 {
			take(edit.consumer, "strategy")
		}
	}
	return applied
}
