package merge

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"dlxbench/result"
)

func TestEveryFieldHasAMergeRule(t *testing.T) {
	var visit func(path string, of reflect.Type, tag string)
	visit = func(path string, of reflect.Type, tag string) {
		rule := strings.TrimSuffix(strings.TrimSuffix(tag, "every"), ",")
		if strings.HasSuffix(tag, "every") && of.Kind() != reflect.Pointer {
			t.Errorf("%s is no pointer, so every means nothing", path)
		}
		switch kind := of.Kind(); {
		case rule == "same", rule == "key" && kind != reflect.Struct, rule == "derived", of == reflect.TypeFor[result.Dist]():
		case kind == reflect.Pointer, kind == reflect.Map, kind == reflect.Slice:
			if kind == reflect.Slice && of.Elem().Kind() == reflect.Struct && keyOf(reflect.Zero(of.Elem())) == "" {
				t.Errorf("the items of %s have no key", path)
			}
			visit(path, of.Elem(), rule)
		case kind == reflect.Struct:
			if rule != "" && rule != "key" && rule != "nth" {
				t.Errorf("%s is a struct, which the rule %q does not join", path, rule)
			}
			for field := range of.Fields() {
				visit(path+"."+field.Name, field.Type, field.Tag.Get("merge"))
			}
		case rules[rule] == nil:
			t.Errorf("%s has the merge tag %q; give it one of those in rules.go", path, tag)
		default: // it panics if the rule is for another kind of value
			new(merger).joined([]part{{reflect.Zero(of), shard{Run: &result.Run{}}}}, rule)
		}
	}
	visit("Run", reflect.TypeFor[result.Run](), "")
	visit("Sample", reflect.TypeFor[result.Sample](), "")
}

func TestFaultsMergeByOccurrence(t *testing.T) {
	fault := func(do, target string, at, end, recovery float64) result.Fault {
		return result.Fault{Do: do, Target: target, At: at, End: &end, Recovery: &recovery}
	}
	type faults = []result.Fault
	for name, c := range map[string]struct{ first, secondLater, want faults }{
		"one spans both, and is over when the last has recovered": {
			faults{fault("cut", "", 2, 3, 5)}, faults{fault("cut", "", 2, 3, 1)}, faults{fault("cut", "", 2, 4, 5)},
		},
		"the nth meets the nth": {
			faults{fault("cut", "", 1, 2, 0), fault("cut", "", 5, 6, 0)}, faults{fault("cut", "", 1, 2, 0)},
			faults{fault("cut", "", 1, 3, 0), fault("cut", "", 5, 6, 0)},
		},
		"targets stay apart, in order of time": {
			faults{fault("cut", "a", 5, 6, 0)}, faults{fault("cut", "b", 1, 2, 0)}, faults{fault("cut", "b", 2, 3, 0), fault("cut", "a", 5, 6, 0)},
		},
		"one shard never recovered": {
			faults{fault("cut", "", 1, 2, 1)}, faults{{Do: "cut", At: 1, End: new(2.0)}}, faults{{Do: "cut", At: 1, End: new(3.0)}},
		},
		"one shard never undid it": {faults{{Do: "cut", At: 3}}, faults{fault("cut", "", 1, 2, 1)}, faults{{Do: "cut", At: 2}}},
	} {
		run, err := mergeRuns([]*result.Run{{Started: time.Unix(0, 0), Faults: c.first}, {Started: time.Unix(1, 0), Faults: c.secondLater}})
		if err != nil || !reflect.DeepEqual(run.Faults, c.want) {
			t.Errorf("%s: got %+v, %v; want %+v", name, run.Faults, err, c.want)
		}
	}
}

func TestAFaultKeepsTheLatenessOfEveryShard(t *testing.T) {
	var runs []*result.Run
	for _, late := range []time.Duration{time.Second, 3 * time.Second} {
		var waits result.Recorder
		waits.Record(late)
		runs = append(runs, &result.Run{Faults: []result.Fault{{Do: "cut", Late: waits.Dist()}}})
	}
	run, err := mergeRuns(runs)
	if err != nil {
		t.Fatal(err)
	}
	if late := run.Faults[0].Late; late.Count != 2 || late.Mean != 2 || runs[0].Faults[0].Late.Count != 1 {
		t.Errorf("got %+v from %+v", late, runs[0].Faults[0].Late)
	}
}
