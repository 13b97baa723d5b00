package scenarios

import (
	"slices"

	"go.yaml.in/yaml/v4"
)

// rivals are the keys that say the same thing in two ways: giving one in a
// variant or a --set replaces the other. The ways of done are its own keys, so it replaces itself.
var rivals = map[string]string{
	"strategy": "on_failure", "on_failure": "strategy",
	"command": "listen", "listen": "command",
	"template": "template_file", "template_file": "template",
	"done": "done",
}

// overlay lays a variant over base. Maps merge and null removes a key; the
// rest, with strategy and on_failure, is replaced whole.
func overlay(p *problems, base, variant *yaml.Node, kind keyKind) {
	if p.err != nil {
		return
	}
	for key, value := range pairs(variant) {
		if rival, ok := rivals[key.Value]; ok && kind == keywords && !isNull(value) {
			take(base, rival)
		}
	}
	index := map[string]int{}
	for i, key := range keysOf(base) {
		index[key] = 2 * i
	}
	removed := map[*yaml.Node]bool{}
	for key, value := range pairs(variant) {
		i, exists := index[key.Value]
		whole := kind == keywords && rivals[key.Value] != ""
		switch {
		case !exists && isNull(value) && kind == userNames:
			p.fail(lineOf(key), "null removes %q, which does not exist; write {} to add it, or %s", key.Value, suggest(key.Value, keysOf(base)))
			return
		case !exists:
			base.Content = append(base.Content, key, value)
		case isNull(value):
			removed[base.Content[i]], removed[base.Content[i+1]] = true, true
		case !whole && value.Kind == yaml.MappingNode && base.Content[i+1].Kind == yaml.MappingNode:
			overlay(p, base.Content[i+1], value, kind.under(key.Value))
		default:
			base.Content[i], base.Content[i+1] = key, value
		}
	}
	base.Content = slices.DeleteFunc(base.Content, func(n *yaml.Node) bool { return removed[n] })
}
