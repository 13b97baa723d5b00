package runner_test

import (
	"strings"
	"testing"

	"dlxbench/result"
)

// someMalformed is a publisher of 200 messages, of which the puppet cannot read some.
const someMalformed = `
duration: 2s
publishers: {shop: {to: orders, rate: 100, template: 'order ${id}', malformed: {share: 10%, template: 'bad ${id}'}}}
`

func worker(fields string) string { return "services: {worker: {queue: orders, " + fields + "}}\n" }

func TestEachKindOfProofGivesTheSameLedger(t *testing.T) {
	t.Parallel()
	atOnce(t, map[string]string{
		"ack":                        "command: [PUPPET], done: ack",
		"ack after a call":           "command: [PUPPET, call, output], done: ack, fail: {poison: 10%}",
		"log":                        "command: [PUPPET, log], done: {log: finished}",
		"publish":                    "command: [PUPPET, output], done: {publish: amq.fanout}",
		"dependency, with an output": "command: [PUPPET, call, output], fail: {poison: 10%}",
	}, func(t *testing.T, fields string) {
		run := playService(t, someMalformed+worker(fields))
		parksOnlyPoison(t, run)
		equal(t, "the findings", patternFindings(run), "")
		equal(t, "republishes", run.Services[0].Republishes, result.Republishes{Count: run.Poison.Messages})
		equal(t, "the role of failed", run.Queues["failed"].Role, result.RoleDead)
		if q := run.Queues["receipts"]; strings.Contains(fields, "output") && q != nil && q.Role == result.RoleDead {
			t.Errorf("the queue of outputs is taken for a dead-letter queue: %+v", q)
		}
	})
}

func TestProofThatNeverComesIsNoLoss(t *testing.T) {
	t.Parallel()
	atOnce(t, map[string]string{"dependency": "dependency", "log": "{log: finished}", "publish": "{publish: amq.fanout}"}, func(t *testing.T, done string) {
		run := playService(t, "drain: 3s"+orders+worker("command: [PUPPET], done: "+done))
		equal(t, "the ledger", run.Messages, result.Ledger{Published: 200, Unknown: 200 - run.Messages.Pending, Pending: run.Messages.Pending})
		equal(t, "no-proof", run.Has("no-proof"), true)
		equal(t, "the verdict", verdict(run), result.Unknown)
	})
}

func TestAnAckJustBeforeACrashProvesNothing(t *testing.T) {
	t.Parallel()
	// Crashes recur, so that one follows an ack however slow the machine is.
	run := playService(t, "duration: 4s\npublishers: {shop: {to: orders, rate: 50}}\nfaults: [{at: 700ms, every: 700ms, do: consumer-crash}]\n"+
		worker("command: [PUPPET, ack-first], done: ack"))
	m, doubted := run.Messages, run.Services[0].AckedAtCrash
	equal(t, "some are in doubt", m.Unknown > 0 && m.Unknown <= doubted, true)
	equal(t, "the ledger", m, result.Ledger{Published: 200, Processed: 200 - m.Unknown, Unknown: m.Unknown, Duplicates: m.Duplicates})
	equal(t, "the verdict", verdict(run), result.Unknown)
}

func TestAServiceThatDiesAfterEachAckHasProcessedNothing(t *testing.T) {
	t.Parallel()
	run := playService(t, "drain: 1m\npublishers: {shop: {to: orders, rate: 100, messages: 3}}\n"+worker("command: [PUPPET, once], done: ack"))
	equal(t, "the ledger", run.Messages, result.Ledger{Published: 3, Unknown: 3})
	equal(t, "the verdict", verdict(run), result.Unknown)
}

func TestOnlyOneTransactionMakesARepublishSafe(t *testing.T) {
	t.Parallel()
	type habits struct {
		list     string
		afterAck bool
	}
	atOnce(t, map[string]habits{
		"publish first": {"tx", false}, "ack first": {"tx, ack-first", false}, "two transactions": {"tx, ack-first, commit-each", true},
	}, func(t *testing.T, c habits) {
		run := playService(t, someMalformed+worker("command: [PUPPET, call, "+c.list+"], fail: {poison: 10%}"))
		want := result.Republishes{Count: run.Poison.Messages}
		if c.afterAck {
			want.AfterAck = want.Count
		} else {
			parksOnlyPoison(t, run)
		}
		equal(t, "republishes", run.Services[0].Republishes, want)
	})
}

func TestABacklogThatGoesWithTheServiceIsNotLost(t *testing.T) {
	t.Parallel()
	run := playService(t, "drain: 100ms"+orders+worker("command: [PUPPET, call, auto-delete], done: dependency, work: 1m"))
	equal(t, "lost", run.Messages.Lost, 0)
	equal(t, "pending or parked", run.Messages.Pending+run.Messages.Parked, 200)
}

func TestOnlyTheBacklogThatGoesAtACrashIsLost(t *testing.T) {
	t.Parallel()
	const twoBursts = `
duration: 6s
drain: 500ms
publishers:
  early: {to: orders, rate: max, messages: 30}
  late: {to: orders, messages: 20, stages: [{rate: 0, for: 5s}, {rate: 100, for: 1s}]}
faults: [{at: 1500ms, do: consumer-crash}]
`
	atOnce(t, map[string]string{"auto-delete": "auto-delete", "exclusive": "exclusive"}, func(t *testing.T, habit string) {
		run := playService(t, twoBursts+worker("command: [PUPPET, call, "+habit+"], done: dependency, work: 1m"))
		refused := run.Messages.Refused // if a busy machine is slow to start it again
		equal(t, "the ledger", run.Messages, result.Ledger{Published: 50, Lost: 30, Pending: 20 - refused, Refused: refused})
		equal(t, "the verdict", verdict(run), result.Fail)
	})
}

func TestAnAckBeforeARepublishLeavesNoLatency(t *testing.T) {
	t.Parallel()
	run := playService(t, "drain: 30s\npublishers: {shop: {to: orders, rate: 100, messages: 50}}\n"+worker("command: [PUPPET, ack-first, forward=failed], done: ack"))
	// A republish that a busy machine holds up for a second is no longer tied to its ack.
	equal(t, "some are parked", run.Messages.Parked > 0, true)
	equal(t, "times to success", run.Good.Latency.Count-run.Good.Latency.Unfinished, run.Messages.Processed)
}
