package runner_test

import (
	"strings"
	"testing"
)

func TestFaultsCostASoundServiceNothing(t *testing.T) {
	t.Parallel()
	type fault struct {
		do    string
		exits bool // the example does when it loses its channel
	}
	atOnce(t, map[string]fault{
		"consumer-crash":    {do: "consumer-crash, for: 300ms"},
		"consumer-stop":     {do: "consumer-stop, for: 300ms"},
		"connection-cut":    {do: "connection-cut", exits: true},
		"channel-close":     {do: "channel-close", exits: true},
		"dependency-outage": {do: "dependency-outage, for: 200ms"},
	}, func(t *testing.T, f fault) {
		// With no transient failures, the three attempts outlast the outage.
		run := playService(t, orders+worker("command: [EXAMPLE], count: 2, work: 10ms, fail: {poison: 10%}")+"faults: [{at: 1s, target: worker, do: "+f.do+"}]")
		equal(t, "faults", len(run.Faults), 1)
		equal(t, "exits", run.Services[0].Exits, map[bool]int64{true: 2}[f.exits])
		if m := run.Messages; strings.HasPrefix(f.do, "dependency") { // a busy machine may stretch it beyond them
			equal(t, "processed or parked", m.Processed+m.Parked, 200)
			return
		}
		parksOnlyPoison(t, run)
		t.Logf("%+v; %s", run.Messages, patternFindings(run))
	})
}

func TestACrashPointIsAFaultOnlyIfItStrikes(t *testing.T) {
	t.Parallel()
	run := playService(t, orders+worker("command: [EXAMPLE], fail: {poison: 10%}")+`faults:
  - {at: 0s, do: crash-point, path: park, point: delivery, attempt: 2}
  - {at: 0s, do: crash-point, path: park, point: delivery, attempt: 40}`)
	equal(t, "strikes", len(run.Services[0].Strikes), 1)
	if len(run.Faults) != 1 || run.Faults[0].At < 0.29 {
		t.Errorf("the faults are %+v, want one after the example's delay of 300 ms", run.Faults)
	}
}

func TestTwoInstancesShareTheWork(t *testing.T) {
	t.Parallel()
	options := managedOptions(t)
	output := keepOutput(t, &options)
	run := playWith(t.Context(), t, plan(t, withPrograms(t, someMalformed+worker("command: [PUPPET, log], count: 2, done: {log: finished}"))), options)
	parksOnlyPoison(t, run)
	equal(t, "processes", strings.Count(output(), "the puppet is up"), 2)
	equal(t, "processed", run.Messages.Processed, int64(strings.Count(output(), "finished")))
	equal(t, "slots", run.Consumers[0].Slots, 20)
}
