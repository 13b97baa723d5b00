package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"

	"dlxbench/result"
)

// Difference is a setting that the sides of a pair do not share. A side without it has "".
type Difference struct {
	What     string `json:"what"`
	Baseline string `json:"baseline"`
	Other    string `json:"other"`
}

func differences(base, other *group) []Difference {
	found := []Difference{}
	note := func(what, a, b string) {
		if a != b {
			found = append(found, Difference{what, a, b})
		}
	}
	scale := func(g *group) string { return fmt.Sprint(cmp.Or(g.file.TimeScale, 1)) }
	note("dlxbench", base.file.Version, other.file.Version)
	note("machine", describeMachine(base.file.Machine), describeMachine(other.file.Machine))
	note("time scale", scale(base), scale(other))
	if base.setting == nil || other.setting == nil {
		return found
	}
	note("broker", base.setting.Broker.Version, other.setting.Broker.Version)
	if a, b := base.setting.Broker.Nodes, other.setting.Broker.Nodes; a != nil && b != nil {
		note("broker nodes", strconv.Itoa(*a), strconv.Itoa(*b))
	}
	a, b := scenarioKeys(base.setting.Expanded), scenarioKeys(other.setting.Expanded)
	keys := maps.Clone(a)
	maps.Copy(keys, b)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		note(key, a[key], b[key])
	}
	return found
}

func describeMachine(m result.Machine) string {
	return fmt.Sprintf("%s/%s, %d cores", m.OS, m.Arch, m.Cores)
}

// scenarioKeys gives each value of an expanded scenario by its path.
func scenarioKeys(expanded string) map[string]string {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(expanded), &document); err != nil {
		return map[string]string{"scenario": "unreadable"}
	}
	keys := map[string]string{}
	for _, root := range document.Content {
		for i := 0; i+1 < len(root.Content); i += 2 {
			// These two change nothing that is played: the variant has been applied.
			if key := root.Content[i].Value; key != "variants" && key != "description" {
				flattenScenario(keys, key, root.Content[i+1])
			}
		}
	}
	return keys
}

func flattenScenario(keys map[string]string, path string, node *yaml.Node) {
	switch node.Kind {
	case yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			flattenScenario(keys, path+"."+node.Content[i].Value, node.Content[i+1])
		}
	case yaml.SequenceNode:
		for i, item := range node.Content {
			flattenScenario(keys, fmt.Sprintf("%s[%d]", path, i), item)
		}
	default:
		keys[path] = node.Value
	}
}
