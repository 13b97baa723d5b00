package result

import (
	"fmt"
	"slices"
)

// The finding codes. Those named after a dead end carry a prefix, to tell them from it.
const (
	RateNotReached      = "rate-not-reached"
	MessagesLost        = "messages-lost"
	CodeMissingExchange = string(MissingExchange)
	CodeUnroutable      = string(Unroutable)
	CodeExpiryCycle     = string(ExpiryCycle)
	QueueExpired        = "queue-expired"
	OverflowRefused     = "overflow-refused"
	PoisonLoop          = "poison-loop"
	UnboundedRetry      = "unbounded-retry"
	RetryStorm          = "retry-storm"
	BacklogGrowing      = "backlog-growing"
	HeadOfLine          = "head-of-line"
	EarlyExpiry         = "early-expiry"
	DLQGrowing          = "dlq-growing"
	HarnessSaturated    = "harness-saturated"
)

// finders lists what a run is searched for: first a missed rate, which qualifies every
// figure, then the most serious. Each returns nothing unless the run's evidence shows
// its case, puts its worst first, and leaves Code to this table.
var finders = []struct {
	code string
	find func(*Run) []Finding
}{
	{RateNotReached, findRateNotReached},
	{MessagesLost, findMessagesLost},
	{CodeMissingExchange, findMissingExchange},
	{CodeUnroutable, findUnroutable},
	{CodeExpiryCycle, findExpiryCycle},
	{QueueExpired, findQueueExpired},
	{OverflowRefused, findOverflowRefused},
	{PoisonLoop, findPoisonLoop},
	{UnboundedRetry, findUnboundedRetry},
	{RetryStorm, findRetryStorm},
	{BacklogGrowing, findBacklogGrowing},
	{HeadOfLine, findHeadOfLine},
	{EarlyExpiry, findEarlyExpiry},
	{DLQGrowing, findDLQGrowing},
	{HarnessSaturated, findHarnessSaturated},
}

// findingsPerCode bounds the findings of one code, with the one that counts the rest.
const findingsPerCode = 5

// Findings explains a run, without changing it. It also takes the partial run of a Progress.
func Findings(run *Run) []Finding {
	findings := find(run)
	if underWay := run.Verdict == "" && !run.Complete && run.Stopped == ""; underWay {
		// One hiccup in the first second would raise these, and they would be gone by the end.
		return slices.DeleteFunc(findings, func(f Finding) bool { return f.Code == RateNotReached || f.Code == HarnessSaturated })
	}
	return findings
}

func find(run *Run) []Finding {
	findings := []Finding{}
	for _, finder := range finders {
		found := finder.find(run)
		if shown := findingsPerCode - 1; len(found) > findingsPerCode {
			found = append(found[:shown], Finding{Message: fmt.Sprintf("And %s more like these.", comma(int64(len(found)-shown)))})
		}
		for _, finding := range found {
			finding.Code = finder.code
			findings = append(findings, finding)
		}
	}
	return findings
}
