package result

import (
	"maps"
	"slices"
	"strings"
)

// Sweep is the value that one path of the scenario had in a run.
type Sweep struct {
	Path   string   `json:"path"`
	Value  string   `json:"value"`                         // as typed
	Number *float64 `json:"number,omitempty" unit:"plain"` // the value before any time scale, if it is a quantity
}

// Set gives paths of the scenario their values, as typed.
type Set map[string]string

// Short writes each PATH=VALUE in the order of the paths, with only as much of a path's end as tells it from the others.
func (s Set) Short() string {
	var words []string
	paths := slices.Sorted(maps.Keys(s))
	for _, path := range paths {
		end := PathEnd(path)
		for end != path && slices.ContainsFunc(paths, func(other string) bool { return other != path && strings.HasSuffix("."+other, "."+end) }) {
			end = PathEnd(strings.TrimSuffix(path, "."+end)) + "." + end
		}
		words = append(words, end+"="+s[path])
	}
	return strings.Join(words, " ")
}

// PathEnd is the last key of a path.
func PathEnd(path string) string { return path[strings.LastIndex(path, ".")+1:] }

// Candidate names what a ranking places: a variant, with the values that were set in it.
func (r *Run) Candidate() string { return candidate(r.Variant, r.Set) }

func candidate(variant string, set Set) string { return strings.TrimSpace(variant + " " + set.Short()) }

// SweepsLoad tells whether a path is the rate of a publisher.
func SweepsLoad(path string) bool {
	return strings.HasPrefix(path, "publishers") && PathEnd(path) == "rate"
}

// ScaledTime is a time of the scenario under a time scale.
type ScaledTime struct {
	Written float64 `json:"written" unit:"seconds"`
	Played  float64 `json:"played" unit:"seconds"`
}
