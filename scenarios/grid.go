package scenarios

import (
	"fmt"
	"reflect"
	"slices"
)

// GridPoint is a variant at one value of each sweep.
type GridPoint struct {
	*Plan
	Values []string // as Sweep.Shown gives them; "" for a sweep that does not change the variant
}

// Grid expands the chosen variants at every combination of the sweeps' values; the last sweep changes fastest.
// A variant that a sweep does not change takes only one of its values, since more would play the same again.
func (f *File) Grid(options Options, sweeps ...*Sweep) (points []GridPoint, err error) {
	g, err := f.newGrid(options, sweeps)
	if err != nil {
		return nil, err
	}
	used := make([]bool, len(sweeps))
	for variant := range g.plans[0] {
		changes := make([]bool, len(sweeps))
		for i := range sweeps {
			changes[i] = g.changes(i, variant)
			used[i] = used[i] || changes[i]
		}
		for cell, plans := range g.plans {
			point, repeated := GridPoint{plans[variant], make([]string, len(sweeps))}, false
			for i, s := range sweeps {
				if changes[i] {
					point.Values[i] = s.Shown(g.place(cell, i))
				} else if g.place(cell, i) > 0 {
					repeated = true
				}
			}
			if !repeated {
				points = append(points, point)
			}
		}
	}
	if i := slices.Index(used, false); i >= 0 {
		return nil, sweeps[i].errorf("these values change nothing in any variant; check the path and the values")
	}
	return points, nil
}

// grid numbers the combinations as cells.
type grid struct {
	*File
	options Options
	sweeps  []*Sweep
	strides []int     // how many cells apart two neighbouring values of each sweep are
	plans   [][]*Plan // by cell and variant
}

func (f *File) newGrid(options Options, sweeps []*Sweep) (*grid, error) {
	g, cells := &grid{File: f, options: options, sweeps: sweeps, strides: make([]int, len(sweeps))}, 1
	for i, s := range slices.Backward(sweeps) {
		if g.strides[i], cells = cells, cells*len(s.Values); cells > MaxRuns {
			return nil, fmt.Errorf("%s: the combinations of these values pass the limit of %d runs; give fewer", s.Flag, MaxRuns)
		}
	}
	for cell := range cells {
		plans, err := f.plans(options, g.assignments(cell)...)
		if err != nil {
			return nil, err
		}
		if len(sweeps) > 0 && len(plans)*cells > MaxRuns {
			return nil, fmt.Errorf("%s: %d values in %d variants pass the limit of %d runs; give fewer", sweeps[0].Flag, cells, len(plans), MaxRuns)
		}
		g.plans = append(g.plans, plans)
	}
	return g, nil
}

// place is that of a cell's value among those of a sweep.
func (g *grid) place(cell, sweep int) int {
	return cell / g.strides[sweep] % len(g.sweeps[sweep].Values)
}

func (g *grid) assignments(cell int) (sets []assignment) {
	for i, s := range g.sweeps {
		sets = append(sets, assignment{s.Flag, s.Path + "=" + s.Values[g.place(cell, i)]})
	}
	return sets
}

// changes tells whether a sweep makes any difference to a variant. A lone value is set against the scenario without it.
func (g *grid) changes(sweep, variant int) bool {
	for cell, plans := range g.plans {
		reference := g.plans[cell-g.place(cell, sweep)*g.strides[sweep]]
		if len(g.sweeps[sweep].Values) == 1 {
			reference, _ = g.File.plans(g.options, slices.Delete(g.assignments(cell), sweep, sweep+1)...) // none if it needs the value
		}
		if reference == nil || !playAlike(plans[variant], reference[variant]) {
			return true
		}
	}
	return false
}

// playAlike reports whether two plans differ in nothing but their labels.
func playAlike(a, b *Plan) bool {
	relabelled := *a
	relabelled.Name, relabelled.Description = b.Name, b.Description
	return reflect.DeepEqual(&relabelled, b)
}
