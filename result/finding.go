package result

import (
	"fmt"
	"slices"
)

// The finding codes.
const (
	RateNotReached     = "rate-not-reached"
	HarnessSaturated   = "harness-saturated"
	PolicyInterference = "policy-interference"
	MessagesLost       = "messages-lost"
	ExchangeMissing    = string(MissingExchange)
	KeyUnroutable      = string(Unroutable)
	ExpiriesCycle      = string(ExpiryCycle)
	QueueExpired       = "queue-expired"
	OverflowRefused    = "overflow-refused"
	PoisonLoop         = "poison-loop"
	UnboundedRetry     = "unbounded-retry"
	RetryStorm         = "retry-storm"
	BacklogGrowing     = "backlog-growing"
	HeadOfLine         = "head-of-line"
	EarlyExpiry        = "early-expiry"
	DeadLettersGrowing = "dlq-growing"
)

// finders lists, in the order of a report, what a run is searched for. Each returns
// nothing unless the run's evidence shows its case, and leaves Code to this table.
var finders = []struct {
	code string
	find func(*Run) []Finding
}{
	{RateNotReached, findRateNotReached},
	{HarnessSaturated, findHarnessSaturated},
	{PolicyInterference, findPolicy},
	{MessagesLost, findMessagesLost},
	{ExchangeMissing, findDeadEnds(MissingExchange)},
	{KeyUnroutable, findDeadEnds(Unroutable)},
	{ExpiriesCycle, findDeadEnds(ExpiryCycle)},
	{QueueExpired, findQueueExpired},
	{OverflowRefused, findOverflowRefused},
	{PoisonLoop, findPoisonLoop},
	{UnboundedRetry, findUnboundedRetry},
	{RetryStorm, findRetryStorm},
	{BacklogGrowing, findBacklogGrowing},
	{HeadOfLine, findHeadOfLine},
	{EarlyExpiry, findEarlyExpiry},
	{DeadLettersGrowing, findDLQGrowing},
}

// maxPerCode keeps a run of hundreds of queues readable.
const maxPerCode = 5

// Findings explains a run from its evidence. It also takes a run under way.
func Findings(run *Run) []Finding {
	findings := []Finding{}
	for _, finder := range finders {
		found := finder.find(run)
		if more := len(found) - maxPerCode; more > 0 {
			found = found[:maxPerCode]
			found[maxPerCode-1].Message += fmt.Sprintf(" There are %d more like this.", more)
		}
		for _, finding := range found {
			finding.Code = finder.code
			findings = append(findings, finding)
		}
	}
	return findings
}

// Has tells whether a run has a finding with this code.
func (r *Run) Has(code string) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Code == code })
}

// perQueue gives a finding for each queue of which describe has something to say.
func perQueue(run *Run, describe func(name string, q *Queue) string) (findings []Finding) {
	for name, q := range run.QueuesInOrder() {
		if message := describe(name, q); message != "" {
			findings = append(findings, Finding{Queue: name, Message: message})
		}
	}
	return findings
}
