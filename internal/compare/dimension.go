package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dlxbench/result"
)

// Dimension is what differs within each pair of a comparison.
type Dimension string

// The dimensions.
const (
	BrokerVersion Dimension = "broker-version"
	Variant       Dimension = "variant"
	Sweep         Dimension = "sweep"
)

// ParseDimension reads the name of one.
func ParseDimension(text string) (Dimension, error) {
	if d := Dimension(text); d == BrokerVersion || d == Variant || d == Sweep {
		return d, nil
	}
	return "", fmt.Errorf("%q: expected %s, %s or %s", text, BrokerVersion, Variant, Sweep)
}

// axis splits a group's point into its value of one setting, "" if it has none, and all the rest.
type axis func(*group) (value string, rest point)

// candidateAxis takes a variant and the values that were set in it as one.
func candidateAxis(g *group) (string, point) {
	return g.variant, point{sweep: g.sweep, version: g.version}
}

func versionAxis(g *group) (string, point) {
	return g.version, point{variant: g.variant, sweep: g.sweep}
}

func variantAxis(g *group) (string, point) {
	return cmp.Or(g.origin.Variant, "run"), point{g.origin.Set.Short(), g.sweep, g.version}
}

// sweepAxis is that of one swept path. Of several sweeps, a run has one as its Sweep and the others in its Set.
func sweepAxis(path string) axis {
	return func(g *group) (string, point) {
		if sweep := g.origin.Sweep; sweep != nil && sweep.Path == path {
			return g.sweep, point{variant: g.variant, version: g.version}
		}
		value, has := g.origin.Set[path]
		if !has {
			return "", g.point
		}
		others := result.Run{Variant: g.origin.Variant, Set: maps.Clone(g.origin.Set)}
		delete(others.Set, path)
		return path + "=" + value, point{others.Candidate(), g.sweep, g.version}
	}
}

// axes lists those of the dimension along which the groups differ.
func (d Dimension) axes(groups []*group) []axis {
	axes := map[Dimension][]axis{BrokerVersion: {versionAxis}, Variant: {variantAxis}}[d]
	if d == Sweep {
		paths := result.Set{}
		for _, g := range groups {
			if maps.Copy(paths, g.origin.Set); g.origin.Sweep != nil {
				paths[g.origin.Sweep.Path] = ""
			}
		}
		for _, path := range slices.Sorted(maps.Keys(paths)) {
			axes = append(axes, sweepAxis(path))
		}
	}
	return slices.DeleteFunc(axes, func(along axis) bool { return len(along.values(groups)) < 2 })
}

// values are in the order in which they first appear, so the first is the baseline's.
func (along axis) values(groups []*group) (values []string) {
	for _, g := range groups {
		if value, _ := along(g); value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// Compare pools the runs of all the results, and pairs those that differ only in the dimension.
// The first value of it is the baseline.
func (d Dimension) Compare(results []result.Named, gates []Gate) (*Comparison, error) {
	c, err := newComparison(results)
	if err != nil {
		return nil, err
	}
	groups, err := pool(results)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, r := range results {
		names = append(names, r.Name)
	}
	axes := d.axes(groups)
	if len(axes) == 0 {
		what := map[Dimension]string{BrokerVersion: "broker versions", Variant: "variants", Sweep: "values of a sweep"}[d]
		return nil, fmt.Errorf("there are no two %s in %s; name a result that has another, or leave out --by", what, strings.Join(names, ", "))
	}
	if c.matchAlong(axes, groups, gates); len(c.Pairs) == 0 {
		return nil, fmt.Errorf("no two runs of %s differ in %s alone: %s", strings.Join(names, ", "), d, c.Unmatched[0])
	}
	for _, r := range results {
		c.noteNotPlayed(r, gates)
	}
	c.decide(gates, results[0].Name)
	return c, nil
}

// pool refuses a point that two results hold, since runs of different days are no repeats of one another.
func pool(results []result.Named) (groups []*group, err error) {
	var all result.Result
	for _, r := range results {
		all.Runs = append(all.Runs, r.Runs...)
	}
	for _, r := range results {
		for _, g := range groupRuns(r, len(all.BrokerVersions()) > 1) {
			if twin := groupAt(groups, g.point); twin != nil {
				return nil, fmt.Errorf("%s and %s both hold %s; leave out --by to set one against the other, or name only one", twin.file.Name, r.Name, g)
			}
			groups = append(groups, g)
		}
	}
	return groups, nil
}

// matchAlong sets each group against the one that has an axis's first value, and is otherwise the same.
func (c *Comparison) matchAlong(axes []axis, groups []*group, gates []Gate) {
	accounted := map[*group]bool{}
	for _, along := range axes {
		first := along.values(groups)[0]
		for _, other := range groups {
			name, shared := along(other)
			if name == first || name == "" {
				continue
			}
			accounted[other] = true
			i := slices.IndexFunc(groups, func(g *group) bool { value, rest := along(g); return value == first && rest == shared })
			if i < 0 {
				c.Unmatched = append(c.Unmatched, fmt.Sprintf("%s has no %s to match", other, strings.TrimSpace(first+" "+shared.String())))
				c.undecided(gates, other.String(), "it has no baseline")
				continue
			}
			accounted[groups[i]] = true
			c.addPair(Pair{Name: shared.String(), Baseline: groups[i].side(first), Other: other.side(name)}, groups[i], other, gates)
		}
	}
	for _, g := range groups {
		if !accounted[g] {
			c.Unmatched = append(c.Unmatched, fmt.Sprintf("%s has nothing to be set against", g))
			c.undecided(gates, g.String(), "it has nothing to be set against")
		}
	}
}
