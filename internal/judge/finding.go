package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"dlxbench/result"
)

// finding is a result.Finding before it has its code, and before the scenario has had its say.
type finding struct {
	Queue, Message string
	Verdict        result.Verdict
	paths          []string // a check on any of these overrules Verdict
}

// phrase words a finding that decided its run, to follow the run's name.
type phrase func(r evidence, queue string) string

// saying is a phrase that needs no more than the finding's queue, for QUEUE.
func saying(text string) phrase {
	return func(_ evidence, queue string) string { return strings.ReplaceAll(text, "QUEUE", queue) }
}

// finders lists, in the order of a report, what a run is searched for. Each returns
// nothing unless the run's evidence shows its case. One that never decides a verdict has no phrase.
var finders = []struct {
	code   string
	find   func(evidence) []finding
	phrase phrase
}{
	{result.RateNotReached, findRateNotReached, saying("did not reach its publish rate")},
	{result.HarnessSaturated, findHarnessSaturated, nil},
	{result.PolicyInterference, findPolicy, saying("was changed by a policy of the broker")},
	{result.Unconfirmed, findUnconfirmed, sayUnconfirmed},
	{result.MessagesLost, findMessagesLost, sayMessagesLost},
	{result.AckBeforeDone, both(findEarlyAcks(false), perService(serviceAcksBeforeDone)), nil},
	{result.AckBeforeRepublish, both(findEarlyAcks(true), perService(serviceAcksBeforeRepublish)), nil},
	{result.UnconfirmedRepublish, perService(unconfirmedRepublish), nil},
	{result.NotPersistent, perService(notPersistent), nil},
	{result.LostAtStop, perService(lostAtStop), nil},
	{result.NoProof, perService(noProof), saying("acked messages of QUEUE with no proof that they were processed")},
	{result.ResultsAssumed, perService(resultsAssumed), saying("published messages of QUEUE that may be results or parked")},
	{result.NoReconnect, perService(noReconnect), saying("did not come back to QUEUE")},
	{result.CrashLoop, perService(crashLoop), saying("kept crashing on poison from QUEUE")},
	{result.DeadLettersHeld, findDeadLettersHeld, saying("may have dead letters held in QUEUE")},
	{result.GoodDropped, findGoodDropped, sayGoodDropped},
	{result.PublishReturned, findPublishReturned, sayPublishReturned},
	{result.ExchangeMissing, findDeadEnds(result.MissingExchange), saying("routed messages from QUEUE to a missing exchange")},
	{result.KeyUnroutable, findDeadEnds(result.Unroutable), saying("routed messages from QUEUE to no queue")},
	{result.ExpiriesCycle, findDeadEnds(result.ExpiryCycle), saying("routed messages from QUEUE into a cycle of expiries")},
	{result.QueueExpired, findQueueExpired, saying("left messages in QUEUE, which will be deleted")},
	{result.OverflowRefused, findOverflowRefused, nil},
	{result.LimitNotEnforced, findLimitNotEnforced, nil},
	{result.PoisonLoop, findPoisonLoop, saying("kept poison looping through QUEUE")},
	{result.GoodStuck, findGoodStuck, sayGoodStuck},
	{result.UnboundedRetry, findUnboundedRetry, saying("retried messages of QUEUE without end")},
	{result.RetryFansOut, findRetryFansOut, saying("sent the retries from QUEUE to every subscriber")},
	{result.ConsumerTimeout, findConsumerTimeouts, nil},
	{result.RetryStorm, both(findRetryStorm, perService(serviceRetryStorm)), nil},
	{result.PoisonDropped, perService(poisonDropped), nil},
	{result.PoisonPending, perService(poisonPending), saying("was still retrying poison from QUEUE when the drain ended")},
	{result.BacklogGrowing, findBacklogGrowing, saying("let the backlog of QUEUE keep growing")},
	{result.GoodPending, findGoodPending, sayGoodPending},
	{result.ConsumersIdle, findConsumersIdle, saying("sent no message to a consumer")},
	{result.ScaledLimit, findScaledLimits, saying("may fare worse at QUEUE in real time")},
	{result.ServiceExited, perService(serviceExited), nil},
	{result.UnlimitedPrefetch, perService(unlimitedPrefetch), nil},
	{result.HeadOfLine, findHeadOfLine, nil},
	{result.EarlyExpiry, findEarlyExpiry, nil},
	{result.DeadLettersGrowing, findDLQGrowing, nil},
}

// FindingCodes lists the codes that a run can have.
func FindingCodes() (codes []string) {
	for _, finder := range finders {
		codes = append(codes, finder.code)
	}
	return codes
}

// maxPerCode keeps a run of hundreds of queues readable.
const maxPerCode = 5

// Findings explains a run from its evidence. It also takes a run under way.
func Findings(run *result.Run) []result.Finding {
	findings, r := []result.Finding{}, evidenceOf(run)
	for _, finder := range finders {
		var found []result.Finding
		for _, f := range finder.find(r) {
			if slices.Contains(r.Allow, finder.code) || slices.ContainsFunc(f.paths, func(path string) bool { return r.checked[path] }) {
				f.Verdict = ""
			}
			found = append(found, result.Finding{Code: finder.code, Queue: f.Queue, Message: f.Message, Verdict: f.Verdict})
		}
		// Those that decide the verdict are never the ones left out.
		slices.SortStableFunc(found, func(a, b result.Finding) int { return b.Verdict.Severity() - a.Verdict.Severity() })
		if more := len(found) - maxPerCode; more > 0 {
			found = found[:maxPerCode]
			found[maxPerCode-1].Message += fmt.Sprintf(" There are %d more like this.", more)
		}
		findings = append(findings, found...)
	}
	return findings
}

// deciding gives findings their default verdict, which a check on one of the paths overrules.
func deciding(verdict result.Verdict, findings []finding, paths ...string) []finding {
	for i := range findings {
		findings[i].Verdict, findings[i].paths = verdict, append(findings[i].paths, paths...)
	}
	return findings
}

// perQueue gives a finding for each queue of which describe has something to say.
func perQueue(run evidence, describe func(name string, q *result.Queue) string) (findings []finding) {
	for name, q := range run.QueuesInOrder() {
		if message := describe(name, q); message != "" {
			findings = append(findings, finding{Queue: name, Message: message})
		}
	}
	return findings
}

// comma writes a count as 12,345.
func comma(n int64) string { return humanize.Comma(n) }
