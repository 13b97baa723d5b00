package figure

import (
	"reflect"
	"slices"
	"strconv"

	"dlxbench/result"
)

// Reading is one number that a path matched.
type Reading struct {
	Path       string   // with each [*] filled in
	Value      *float64 // nil if it was not measured
	LowerBound bool     // the true value may be higher

	owner reflect.Value // the struct that holds it; invalid if there is none
}

// Values reads the path in a run: one value, or with [*] one for each member, maps in order
// of name. A member that is named and absent gives a value that was not measured.
func (p Path) Values(run *result.Run) (found []Reading) {
	if len(p.steps) == 0 {
		return nil
	}
	taken := slices.Clone(p.steps)
	var walk func(v, owner reflect.Value, i int)
	walk = func(v, owner reflect.Value, i int) {
		if v = reflect.Indirect(v); i == len(taken) {
			found = append(found, p.read(run, taken, v, owner))
			return
		}
		switch s := p.steps[i]; {
		case !v.IsValid():
			taken[i] = s
			walk(v, v, i+1)
		case s.index != nil:
			field, _ := v.FieldByIndexErr(s.index) // invalid where an embedded part was not measured
			walk(field, v, i+1)
		case s.name == wildcard:
			for _, name := range memberNames(v) {
				taken[i].name = name
				walk(memberNamed(v, name), owner, i+1)
			}
		default:
			walk(memberNamed(v, s.name), owner, i+1)
		}
	}
	walk(reflect.ValueOf(run), reflect.Value{}, 0)
	return found
}

// Judged is what a check or a gate on the path must hold for. A latency over several consumer
// groups stands for that of each, since a busy group would drown a quiet one.
func (p Path) Judged(run *result.Run) []Reading {
	whole := p.Values(run)
	pooled := p.unit == UnitSeconds && slices.Contains([]string{"latency", "retried_latency", "good"}, p.steps[0].name)
	if !pooled || len(run.Consumers) < 2 {
		return whole
	}
	each, _ := ParsePath("consumers[*]." + p.String()) // a group has all three fields
	if measured := slices.DeleteFunc(each.Values(run), func(m Reading) bool { return m.Value == nil }); len(measured) > 0 {
		return measured
	}
	return whole
}

func memberNames(v reflect.Value) (names []string) {
	if v.Kind() == reflect.Map {
		for _, key := range v.MapKeys() {
			names = append(names, key.String())
		}
		slices.Sort(names)
		return names
	}
	for i := range v.Len() {
		if byName(v.Type()) {
			names = append(names, v.Index(i).FieldByName("Name").String())
		} else {
			names = append(names, strconv.Itoa(i))
		}
	}
	return names
}

func memberNamed(v reflect.Value, name string) reflect.Value {
	if v.Kind() == reflect.Map {
		return v.MapIndex(reflect.ValueOf(name))
	}
	place, _ := strconv.Atoi(name) // ParsePath took only a number, except for a list by name
	if byName(v.Type()) {
		place = slices.Index(memberNames(v), name)
	}
	if place < 0 || place >= v.Len() {
		return reflect.Value{}
	}
	return v.Index(place)
}

// deathReasons are left out of Queue.Reasons where they count 0.
var deathReasons = []string{"rejected", string(result.MoveExpired), string(result.MoveMaxLen), string(result.MoveDeliveryLimit), "republished"}

// read turns the end of a walk into a value, as far as the run can vouch for it.
func (p Path) read(run *result.Run, taken []step, v, owner reflect.Value) Reading {
	out := Reading{Path: joinSteps(taken), owner: owner}
	var number float64
	switch {
	case !v.IsValid():
		if p.leaf != "Queue.reasons" || !owner.IsValid() || !slices.Contains(deathReasons, taken[len(taken)-1].name) {
			return out
		}
	case v.CanInt():
		number = float64(v.Int())
	case v.CanFloat():
		number = v.Float()
	case v.Bool():
		number = 1
	}
	if run.Window <= 0 && p.is(windowed) {
		return out
	}
	if !run.Census.Finished && p.is(census) {
		if number == 0 {
			return out
		}
		out.LowerBound = true
	}
	if _, high := doubt(run.Census, p.leaf); high > 0 || p.LacksKernelTime(run) {
		out.LowerBound = true
	}
	if p.unit == UnitSeconds {
		switch holder := owner.Interface().(type) {
		case result.Dist:
			if holder.Count == 0 {
				return out
			}
		case result.Latency:
			if holder.Count == 0 {
				return out
			}
			out.LowerBound = holder.LowerBound(number) || p.leaf == "Dist.mean" && holder.Unfinished > 0
		}
	}
	out.Value = &number
	return out
}
