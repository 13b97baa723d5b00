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
	known := map[point]*group{}
	at := func(p point) *group {
		if known[p] == nil {
			known[p] = &group{point: p, file: r}
			groups = append(groups, known[p])
		}
		return known[p]
	}
	for _, search := range r.Capacity {
		g := at(point{variant: cmp.Or(search.Variant, "run")})
		g.searches = append(g.searches, search)
		if i := slices.IndexFunc(r.Runs, func(trial *result.Run) bool { return trial.Variant == search.Variant }); i >= 0 {
			g.setting = r.Runs[i]
		}
	}
	if r.Searched() {
		return groups
	}
	for _, run := range r.Runs {
		if g := at(pointOf(run, byVersion)); run.Complete {
			g.runs, g.setting = append(g.runs, run), cmp.Or(g.setting, run)
		} else {
			g.cutShort = true
		}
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

func brokerVersions(runs []*result.Run) map[string]bool {
	versions := map[string]bool{}
	for _, run := range runs {
		if run.Broker.Version != "" {
			versions[run.Broker.Version] = true
		}
	}
	return versions
}
