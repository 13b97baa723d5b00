package runner_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"testing"

	"dlxbench/result"
	"dlxbench/runner"
)

type traced struct {
	T, Nominal, Warmup, Scheduled float64
	Event, ID, Queue, Role, Do    string
	Reason                        string
	DiedIn                        string `json:"died_in"`
	Dropped                       bool
}

// recount does the arithmetic again from a trace alone, as docs/reference/reports.md describes it.
func recount(events []traced) (ledger result.Ledger, late map[string][]float64, lostIDs int64) {
	slices.SortStableFunc(events, func(a, b traced) int { return cmp.Compare(a.T, b.T) })
	facts, waits := map[string]map[string]int64{}, map[[2]string]traced{}
	late = map[string][]float64{}
	var warmup float64
	for _, e := range events {
		switch e.Event {
		case "run":
			warmup = e.Warmup
			continue
		case "lost":
			lostIDs++
		case "wait":
			waits[[2]string{e.ID, e.Queue}] = e
		case "deliver", "sink":
			if wait, ok := waits[[2]string{e.ID, e.DiedIn}]; ok && e.Reason == "expired" && wait.T >= warmup {
				late[e.DiedIn] = append(late[e.DiedIn], e.T-wait.T-wait.Nominal)
			}
		}
		if facts[e.ID] == nil {
			facts[e.ID] = map[string]int64{}
		}
		facts[e.ID][e.Event+" "+e.Do+e.Role+map[bool]string{true: "dropped"}[e.Dropped]]++
	}
	for _, f := range facts {
		ledger.Published += f["publish "]
		switch {
		case f["settle ack"] > 0:
			ledger.Processed, ledger.Duplicates = ledger.Processed+1, ledger.Duplicates+f["settle ack"]-1
		case f["found dead"] > 0:
			ledger.Parked++
		case f["found work"]+f["found wait"] > 0:
			ledger.Pending++
		case f["settle drop"]+f["sink dropped"] > 0:
			ledger.Dropped++
		case f["nack "]+f["return "] > 0:
			ledger.Refused++
		case f["confirm "]+f["deliver "]+f["sink "] > 0:
			ledger.Lost++
		default:
			ledger.Unknown++
		}
	}
	return ledger, late, lostIDs
}

func TestTraceAloneGivesTheLedgerAndTheDelays(t *testing.T) {
	t.Parallel()
	var trace bytes.Buffer
	options := sharedOptions(t)
	options.Trace = &runner.Trace{Writer: &trace}
	run := playWith(t.Context(), t, plan(t, `
duration: 2s
warmup: 500ms
exchanges: {x: {type: fanout}}
queues:
  q: {bind: [{exchange: x}]}
  losing: {bind: [{exchange: x}], dead_letter: {exchange: missing}}
  expiring: {ttl: 50ms}
  full: {max_length: 10, overflow: reject-publish}
publishers:
  'a "p"': {to: {exchange: x}, rate: 200}
  b: {to: expiring, rate: 50}
  c: {to: full, rate: 10}
consumers:
  c1: {queue: q, count: 2, fail: {poison: 10%, transient: 20%}, strategy: {type: delay, delay: 100ms, retries: 2}}
  c2: {queue: losing, fail: {poison: 10%}}`), options)

	var events []traced
	for line := range bytes.Lines(trace.Bytes()) {
		var e traced
		must(t, json.Unmarshal(line, &e))
		events = append(events, e)
	}
	ledger, late, lostIDs := recount(events)
	equal(t, "the ledger", ledger, run.Messages)
	equal(t, "ids listed as lost", lostIDs, run.Poison.Messages/2)
	equal(t, "queues timed", len(late), 2)
	equal(t, "expiries after the warm-up", run.Delays["expiring"].Late.Count > 60 && run.Delays["expiring"].Late.Count < 100, true)
	equal(t, "dropped, warm-up included", ledger.Dropped, 100)
	for queue, values := range late {
		slices.Sort(values)
		d := run.Delays[queue].Late
		equal(t, "waits", int64(len(values)), d.Count)
		for q, got := range map[float64]float64{0.5: d.P50, 0.9: d.P90, 0.99: d.P99, 1: d.Max} {
			if want := values[int(math.Ceil(q*float64(len(values))-1e-9))-1]; math.Abs(got-want) > 2e-6+want/1000 {
				t.Errorf("quantile %v of %s is %v, and the trace gives %v", q, queue, got, want)
			}
		}
	}
}
