package scenarios

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"dlxbench/internal/notation"
)

var anyFault = Options{Nodes: 3, AllowExec: true}

// readsBack holds what a scenario gave: plans that parse back from their YAML, or an error that is safe to print.
func readsBack(t *testing.T, plans []*Plan, err error) {
	t.Helper()
	if err != nil && notation.Printable(err.Error()) != err.Error() {
		t.Fatalf("the error is not printable: %q", err)
	}
	for _, plan := range plans {
		if plan.Duration < 0 || plan.Drain < 0 || plan.MaxBacklog <= 0 || len(plan.Publishers) == 0 {
			t.Fatalf("an invalid plan was accepted:\n%s", plan.YAML())
		}
		again, err := expandText(plan.YAML(), anyFault)
		if err != nil || len(again) != 1 || again[0].YAML() != plan.YAML() {
			t.Fatalf("this reads back differently (error %v):\n%s", err, plan.YAML())
		}
	}
}

func skipBodyFiles(t *testing.T, text string) {
	t.Helper()
	if strings.Contains(strings.ToLower(text), "body") {
		t.Skip("it may name a file of this machine")
	}
}

func FuzzScenario(f *testing.F) {
	f.Add(orders)
	f.Add(orders + "x-a: &a {do: connection-cut, at: 1s}\nfaults: [{<<: *a, for: 1 s}]\nchecks: [latency.p99 < 1s]\n")
	for _, name := range BundledNames() {
		source, err := Source(name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(source))
	}
	f.Fuzz(func(t *testing.T, text string) {
		skipBodyFiles(t, text)
		plans, err := expandText(text, anyFault)
		readsBack(t, plans, err)
	})
}

func FuzzSetAndSweep(f *testing.F) {
	for _, seed := range []string{
		"publishers.shop.rate=500,1_000/s", "queues[orders].ttl=1s", "consumers.workers.strategy={type: ladder, delays: [1s, 2s]},drop",
		"consumers.workers.strategy.delay=1s", "checks[0]=latency.p99 < 2s", "faults[0].for=null", "queues.orders.arguments.x-max-length=5",
		"description='a, b',c", "publishers.shop.headers={a: 1.0, b: x}", "queues.extra={}",
	} {
		f.Add(seed)
	}
	file, err := Parse("orders.yaml", []byte(orders+"    strategy: {type: delay, delay: 1s}\nfaults: [{at: 1s, do: consumer-crash, for: 1s}]\nchecks: [latency.p99 < 1s]\n"))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		skipBodyFiles(t, text)
		plans, err := file.Plans(Options{Set: []string{text}})
		readsBack(t, plans, err)
		sweeps, err := ParseSweeps("--sweep", text)
		if err != nil {
			return
		}
		sweep := sweeps[0]
		points, _ := file.Grid(Options{}, sweep)
		for i, point := range points {
			value := sweep.Values[i]
			if n := sweep.Number(value); n != nil && (math.IsNaN(*n) || math.IsInf(*n, 0)) {
				t.Fatalf("%q reads as %v", value, *n)
			}
			set, err := file.Plans(Options{Set: []string{sweep.Path + "=" + value}})
			if err != nil || !reflect.DeepEqual(set[0], point.Plan) {
				t.Fatalf("--sweep and --set differ at %q (error %v)", value, err)
			}
		}
	})
}
