package runner_test

import (
	"testing"
	"time"

	"dlxbench/internal/audit"
	"dlxbench/result"
)

const fiftyOrders = "drain: 30s\npublishers: {shop: {to: orders, rate: 100, messages: 50}}\n"

func TestAResultIsNoRepublish(t *testing.T) {
	t.Parallel()
	atOnce(t, map[string]string{
		"before the ack": "output", "after the ack": "output, ack-first", "that is returned": "forward=nowhere, mandatory",
	}, func(t *testing.T, habits string) {
		run := playService(t, someMalformed+worker("command: [PUPPET, "+habits+"], done: ack"))
		parksOnlyPoison(t, run)
		equal(t, "republishes", run.Services[0].Republishes.Count, run.Poison.Messages)
	})
}

func TestAGoodMessageThatIsSentAside(t *testing.T) {
	t.Parallel()
	type aside struct {
		queues, habits string
		ledger         result.Ledger
		deciding       string
	}
	atOnce(t, map[string]aside{
		"to a parking queue":       {"", "forward=failed", result.Ledger{Parked: 50}, ""},
		"to the dead-letter queue": {"queues: {orders: {dead_letter: {queue: aside}}, aside: {}}\n", "no-declare, forward=aside", result.Ledger{Parked: 50}, ""},
		"to a retry queue":         {"queues: {later: {ttl: 1h, dead_letter: {queue: orders}}, orders: {}}\n", "no-declare, forward=later", result.Ledger{Pending: 50}, "good-pending"},
		"with its headers":         {"", "forward=receipts, copy-headers", result.Ledger{Unknown: 50}, "no-proof"},
		"with no failure to go by": {"", "forward=receipts", result.Ledger{Processed: 50}, "results-assumed"},
	}, func(t *testing.T, c aside) {
		run := playService(t, c.queues+fiftyOrders+worker("command: [PUPPET, "+c.habits+"], done: ack"))
		c.ledger.Published = 50
		equal(t, "the ledger", run.Messages, c.ledger)
		equal(t, "it passes", verdict(run) == result.Pass, c.deciding == "")
		equal(t, "it has "+c.deciding, run.Has(c.deciding), c.deciding != "")
	})
}

func TestResultsAmongFailuresAreInDoubt(t *testing.T) {
	t.Parallel()
	run := playService(t, someMalformed+worker("command: [PUPPET, forward=receipts, park=receipts], done: ack"))
	equal(t, "parked", run.Messages.Parked, run.Poison.Messages)
	equal(t, "no-proof", run.Has(result.NoProof), true)
	equal(t, "the verdict", verdict(run), result.Unknown)
}

func TestAuditOfAServiceThatPublishesResults(t *testing.T) {
	t.Parallel()
	type service struct {
		habits string
		want   result.Verdict
	}
	atOnce(t, map[string]service{"sound": {"output", result.Pass}, "parks all": {"forward=receipts, park=receipts", result.Unknown}}, func(t *testing.T, c service) {
		a, err := audit.New(plan(t, withPrograms(t, someMalformed+worker("command: [PUPPET, "+c.habits+"]"))), audit.Options{Trials: []string{"connection-cut"}, Budget: time.Minute})
		must(t, err)
		for trial := a.Next(); trial != nil; trial = a.Next() {
			a.Record(playWith(t.Context(), t, trial, managedOptions(t)))
		}
		if card := a.Outcome(); card.Verdict() != c.want {
			t.Errorf("the audit is %s: %+v", card.Verdict(), card.Trials)
		}
	})
}
