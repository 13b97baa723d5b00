package merge

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"dlxbench/result"
)

// part is what one shard has of a value.
type part struct {
	reflect.Value
	shard
}

// rules are those that a merge tag can name for a single value. On a pointer, map or list, a rule holds for what
// is in it, and a struct needs none, since its fields have their own. Five more words may stand in the tag:
//
//   - same: every shard has the same value.
//   - key: like same, and the items of a list are matched across shards by such fields.
//   - nth: on a list in which a key recurs, its nth occurrence matches the nth.
//   - derived: it is worked out from the other fields once they are joined.
//   - every: after any rule, it leaves a pointer nil unless every shard measured it.
var rules = map[string]func(m *merger, out reflect.Value, parts []part){
	"sum": exactly(add, add),
	"max": exactly(func(a, b int64) int64 { return max(a, b) }, math.Max),
	"min": exactly(func(a, b int64) int64 { return min(a, b) }, math.Min),
	// Times since a shard's start become times since the earliest start.
	"earliest": func(_ *merger, out reflect.Value, parts []part) { out.SetFloat(fold(parts, part.time, math.Min)) },
	"latest":   func(_ *merger, out reflect.Value, parts []part) { out.SetFloat(fold(parts, part.time, math.Max)) },
	"mean": func(_ *merger, out reflect.Value, parts []part) {
		out.SetFloat(fold(parts, part.Float, add) / float64(len(parts)))
	},
	// Each shard's count is spread over the common window, so that shards which did not overlap do not add up.
	"rate": func(m *merger, out reflect.Value, parts []part) {
		if out.SetZero(); m.window > 0 {
			out.SetFloat(fold(parts, func(p part) float64 { return p.Float() * p.Window }, add) / m.window)
		}
	},
	"all": func(_ *merger, out reflect.Value, parts []part) {
		out.SetBool(!slices.ContainsFunc(parts, part.IsZero))
	},
	// True if any is, or the first text that is not empty.
	"any": func(_ *merger, out reflect.Value, parts []part) {
		for _, p := range parts {
			if out.IsZero() {
				out.Set(p.Value)
			}
		}
	},
}

func (p part) time() float64 { return p.offset + p.Float() }

func add[N int64 | float64](a, b N) N { return a + b }

func fold[N any](parts []part, of func(part) N, join func(a, b N) N) N {
	joined := of(parts[0])
	for _, p := range parts[1:] {
		joined = join(joined, of(p))
	}
	return joined
}

// exactly is a rule for both kinds of number, which never rounds a whole one.
func exactly(ints func(a, b int64) int64, floats func(a, b float64) float64) func(*merger, reflect.Value, []part) {
	return func(_ *merger, out reflect.Value, parts []part) {
		if out.CanInt() {
			out.SetInt(fold(parts, part.Int, ints))
		} else {
			out.SetFloat(fold(parts, part.Float, floats))
		}
	}
}

// join sets out by a merge tag. It comes as a copy of one of the parts, and none of those is changed.
func (m *merger) join(out reflect.Value, parts []part, tag string) {
	rule, every := strings.CutSuffix(tag, "every")
	switch rule = strings.TrimSuffix(rule, ","); {
	case rule == "same", rule == "key", rule == "derived":
	case out.Kind() == reflect.Pointer:
		measured := within(parts, reflect.Value.Elem)
		if out.SetZero(); len(measured) == len(parts) || len(measured) > 0 && !every {
			out.Set(m.joined(measured, rule).Addr())
		}
	case out.Kind() == reflect.Map:
		out.Set(reflect.MakeMap(out.Type()))
		for _, p := range parts {
			for name := range p.Seq() {
				if !out.MapIndex(name).IsValid() {
					out.SetMapIndex(name, m.joined(within(parts, func(v reflect.Value) reflect.Value { return v.MapIndex(name) }), rule))
				}
			}
		}
	case out.Kind() == reflect.Slice:
		out.SetZero()
		for _, items := range matchItems(parts, rule == "nth") {
			out.Set(reflect.Append(out, m.joined(items, rule)))
		}
	case out.Type() == reflect.TypeFor[result.Dist](): // histograms are merged; percentiles are never averaged
		var all result.Recorder
		for _, p := range parts {
			m.err = errors.Join(m.err, all.Merge(new(p.Interface().(result.Dist))))
		}
		out.Set(reflect.ValueOf(*cmp.Or(all.Dist(), &result.Dist{})))
	case out.Kind() == reflect.Struct:
		for i := range out.NumField() {
			m.join(out.Field(i), within(parts, func(v reflect.Value) reflect.Value { return v.Field(i) }), out.Type().Field(i).Tag.Get("merge"))
		}
	default:
		rules[rule](m, out, parts)
	}
}

func (m *merger) joined(parts []part, tag string) reflect.Value {
	out := reflect.New(parts[0].Type()).Elem()
	out.Set(parts[0].Value)
	m.join(out, parts, tag)
	return out
}

// within goes one step into each part, and leaves out those that have nothing there.
func within(parts []part, step func(reflect.Value) reflect.Value) (inner []part) {
	for _, p := range parts {
		if v := step(p.Value); v.IsValid() {
			inner = append(inner, part{v, p.shard})
		}
	}
	return inner
}

// matchItems groups the items of the shards' lists by key, in order of first appearance. Numbers match by their place.
func matchItems(lists []part, nth bool) (groups [][]part) {
	index := map[string]int{}
	for _, list := range lists {
		seen := map[string]int{}
		for _, item := range list.Seq2() {
			var key string
			if item.Kind() == reflect.Struct {
				key = keyOf(item)
			}
			if seen[key]++; nth || key == "" {
				key += strconv.Itoa(seen[key])
			}
			if _, known := index[key]; !known {
				index[key], groups = len(groups), append(groups, nil)
			}
			groups[index[key]] = append(groups[index[key]], part{item, list.shard})
		}
	}
	return groups
}

func keyOf(item reflect.Value) (key string) {
	if item.Kind() == reflect.Slice && item.Len() == 0 {
		return "[]" // whether or not it is nil
	} else if item.Kind() != reflect.Struct {
		return fmt.Sprintf("%#v", item)
	}
	for field, value := range item.Fields() {
		if field.Tag.Get("merge") == "key" {
			key += keyOf(value)
		}
	}
	return key
}
