package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dlxbench/result"
)

// point is what runs must share to be repeats of one another.
type point struct{ variant, sweep, version string }

func pointOf(run *result.Run, byVersion bool) point {
	p := point{variant: cmp.Or(run.Variant, "run")}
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
	setting  *result.Run // the run that shows what was played; may be nil
	runs     []*result.Run
	searches []result.Capacity
	cutShort bool // a run of this point is not complete
}

func groupRuns(r result.Named, byVersion bool) []*group {
	var groups []*group
	for _, search := range r.Capacity {
		at := point{variant: cmp.Or(search.Variant, "run")}
		if groupAt(groups, at) == nil {
			groups = append(groups, &group{point: at, file: r})
		}
		g := groupAt(groups, at)
		g.searches = append(g.searches, search)
		if i := slices.IndexFunc(r.Runs, func(trial *result.Run) bool { return trial.Variant == search.Variant }); i >= 0 {
			g.setting = r.Runs[i]
		}
	}
	if r.Searched() {
		return groups
	}
	for _, repeats := range result.GroupRuns(r.Runs, func(run *result.Run) point { return pointOf(run, byVersion) }) {
		whole := slices.DeleteFunc(slices.Clone(repeats), func(run *result.Run) bool { return !run.Complete })
		groups = append(groups, &group{point: pointOf(repeats[0], byVersion), file: r, setting: cmp.Or(whole...), runs: whole, cutShort: len(whole) < len(repeats)})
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
