package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"dlxbench/result"
)

// point is what runs must share to be repeats of one another.
type point struct{ variant, sweep, version string }

func pointOf(run *result.Run, byVersion bool) point {
	p := point{variant: cmp.Or(run.Candidate(), "run")}
	if run.Sweep != nil {
		p.sweep = run.Sweep.Path + "=" + run.Sweep.Value
	}
	if byVersion {
		p.version = run.Broker.Version
	}
	return p
}

func (p point) String() string {
	return strings.Join(slices.DeleteFunc([]string{p.variant, p.sweep, p.version}, func(s string) bool { return s == "" }), " ")
}

// group holds the samples of one point: complete runs, or capacity searches.
type group struct {
	point
	file     result.Named
	origin   *result.Run // has the variant and the swept values, even if no run is complete
	setting  *result.Run // the run that shows what was played; may be nil
	runs     []*result.Run
	searches []result.Capacity
	cutShort bool // a run of this point is not complete
}

func groupRuns(r result.Named, byVersion bool) []*group {
	var groups []*group
	for _, search := range r.Capacity {
		at := point{variant: cmp.Or(search.Variant, "run")}
		var trial *result.Run
		if i := slices.IndexFunc(r.Runs, func(run *result.Run) bool { return run.Variant == search.Variant }); i >= 0 {
			if trial = r.Runs[i]; byVersion {
				at.version = trial.Broker.Version
			}
		}
		if groupAt(groups, at) == nil {
			groups = append(groups, &group{point: at, file: r, origin: &result.Run{Variant: search.Variant}, setting: trial})
		}
		g := groupAt(groups, at)
		g.searches = append(g.searches, search)
	}
	if r.Searched() {
		return groups
	}
	for _, repeats := range result.GroupRuns(r.Runs, func(run *result.Run) point { return pointOf(run, byVersion) }) {
		whole := slices.DeleteFunc(slices.Clone(repeats), func(run *result.Run) bool { return !run.Complete })
		groups = append(groups, &group{point: pointOf(repeats[0], byVersion), file: r, origin: repeats[0], setting: cmp.Or(whole...), runs: whole, cutShort: len(whole) < len(repeats)})
	}
	return groups
}

func groupAt(groups []*group, p point) *group {
	if i := slices.IndexFunc(groups, func(g *group) bool { return g.point == p }); i >= 0 {
		return groups[i]
	}
	return nil
}

func (g *group) side(name string) Side {
	side := Side{Name: name, Runs: len(g.runs) + len(g.searches)}
	for _, run := range g.runs {
		if run.Harness.Saturated {
			side.Saturated++
		}
	}
	return side
}

// doubt says why a group's figures may not describe what was asked for; "" if they do.
func (g *group) doubt() string {
	for _, run := range g.runs {
		if i := slices.IndexFunc(run.Findings, func(f result.Finding) bool { return f.Verdict == result.Unknown }); i >= 0 {
			return fmt.Sprintf("a run of %s is in doubt (%s)", g.file.Name, run.Findings[i].Code)
		}
	}
	if g.cutShort {
		return "a run of " + g.file.Name + " is incomplete"
	}
	return ""
}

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
	if a, b := base.brokerSource(), other.brokerSource(); a != "" && b != "" {
		note("broker read from", string(a), string(b))
	}
	a, b := scenarioKeys(base.setting.Expanded), scenarioKeys(other.setting.Expanded)
	keys := maps.Clone(a)
	maps.Copy(keys, b)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		note(key, a[key], b[key])
	}
	return found
}

func (g *group) brokerSource() result.Source { return cmp.Or(g.setting, &result.Run{}).Broker.Source }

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
