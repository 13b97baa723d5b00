package scenarios

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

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
