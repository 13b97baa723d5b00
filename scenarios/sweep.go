package scenarios

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"dlxbench/internal/notation"
)

// MaxRuns is the most runs that one command plays.
const MaxRuns = 1000

// Sweep gives one path each of several values in turn.
type Sweep struct {
	Path   string
	Values []string // as typed
}

// SweepPoint is a variant at one value of a sweep.
type SweepPoint struct {
	*Plan
	Value string // "" without a sweep, and for a variant that the sweep does not change
}

// ParseSweep reads PATH=V1,V2. A comma inside brackets, braces or quotes belongs to its value.
func ParseSweep(text string) (*Sweep, error) {
	path, list, ok := cutAssignment(text)
	if !ok {
		return nil, fmt.Errorf("--sweep %s: write PATH=V1,V2, such as publishers.shop.rate=500,1000", notation.Printable(Shown(text)))
	}
	if SetsCommand(text) {
		return nil, fmt.Errorf("--sweep %s: a run is named by its value, and a command's arguments and environment are never stored; use variants", notation.Printable(path))
	}
	values := splitValues(list)
	if len(values) > MaxRuns {
		return nil, fmt.Errorf("--sweep %s: there are %d values; the limit is %d runs", notation.Printable(path), len(values), MaxRuns)
	}
	for i, value := range values {
		switch {
		case value == "":
			return nil, fmt.Errorf("--sweep %s: value %d is empty; remove the extra comma", notation.Printable(path), i+1)
		case slices.Contains(values[:i], value):
			return nil, fmt.Errorf("--sweep %s: %q is given twice; use --repeat to play a value again", notation.Printable(path), value)
		}
	}
	return &Sweep{path, values}, nil
}

func splitValues(list string) []string {
	var values []string
	var quote rune
	start, depth := 0, 0
	for i, r := range list {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '"' || r == '\'':
			quote = r
		case r == '[' || r == '{':
			depth++
		case r == ']' || r == '}':
			depth--
		case r == ',' && depth == 0:
			values, start = append(values, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return append(values, strings.TrimSpace(list[start:]))
}

// Number reads a value as seconds, bytes, a share of 1 or a plain number, or returns nil.
func (s *Sweep) Number(value string) *float64 {
	var (
		size    byteSize
		perSec  rate
		part    share
		elapsed duration
	)
	text := []byte(value)
	// Only the key tells 1M, a size, from 1m, a time.
	key := strings.ToLower(strings.TrimRight(s.Path, "[]0123456789"))
	sized := slices.Contains([]string{"size", "max_bytes", "max_backlog"}, key[strings.LastIndex(key, ".")+1:])
	switch plain, ok := notation.Number(value); {
	case ok:
		return &plain
	case sized && size.UnmarshalText(text) == nil:
		return new(float64(size))
	case perSec.UnmarshalText(text) == nil:
		return new(float64(perSec))
	case part.UnmarshalText(text) == nil:
		return new(float64(part))
	case elapsed.UnmarshalText(text) == nil:
		return new(time.Duration(elapsed).Seconds())
	}
	return nil
}

// Points expands the chosen variants at each value of sweep, which may be nil. A variant
// that is the same at every value appears once, since more would only draw a flat line.
func (f *File) Points(options Options, sweep *Sweep) ([]SweepPoint, error) {
	var points []SweepPoint
	if sweep == nil {
		plans, err := f.Plans(options)
		for _, plan := range plans {
			points = append(points, SweepPoint{Plan: plan})
		}
		return points, err
	}
	byValue, err := f.sweptPlans(options, sweep)
	if err != nil {
		return nil, err
	}
	reference := byValue[0]
	if len(byValue) == 1 {
		reference, _ = f.Plans(options) // none if the scenario is invalid without the value
	}
	for v, first := range byValue[0] {
		if reference != nil && !slices.ContainsFunc(byValue, func(plans []*Plan) bool { return !playAlike(plans[v], reference[v]) }) {
			points = append(points, SweepPoint{Plan: first})
			continue
		}
		for i, value := range sweep.Values {
			points = append(points, SweepPoint{byValue[i][v], value})
		}
	}
	if !slices.ContainsFunc(points, func(p SweepPoint) bool { return p.Value != "" }) {
		return nil, fmt.Errorf("--sweep %s: these values change nothing in any variant; check the path and the values", notation.Printable(sweep.Path))
	}
	return points, nil
}

// sweptPlans returns the variants' plans for each value.
func (f *File) sweptPlans(options Options, sweep *Sweep) ([][]*Plan, error) {
	var byValue [][]*Plan
	for _, value := range sweep.Values {
		plans, err := f.plans(options, assignment{"--sweep", sweep.Path + "=" + value})
		if err != nil {
			return nil, err
		}
		if len(plans)*len(sweep.Values) > MaxRuns {
			return nil, fmt.Errorf("--sweep: %d values in %d variants pass the limit of %d runs; give fewer", len(sweep.Values), len(plans), MaxRuns)
		}
		byValue = append(byValue, plans)
	}
	return byValue, nil
}

// playAlike reports whether two plans differ in nothing but their labels.
func playAlike(a, b *Plan) bool {
	relabelled := *a
	relabelled.Name, relabelled.Description = b.Name, b.Description
	return reflect.DeepEqual(&relabelled, b)
}
