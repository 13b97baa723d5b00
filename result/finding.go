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
	GoodDropped        = "good-dropped"
	GoodStuck          = "good-stuck"
	GoodPending        = "good-pending"
	PublishReturned    = "publish-returned"
	Unconfirmed        = "unconfirmed"
	ConsumersIdle      = "consumers-idle"
	ScaledLimit        = "time-scale-limit"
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
	{Unconfirmed, findUnconfirmed},
	{MessagesLost, findMessagesLost},
	{GoodDropped, findGoodDropped},
	{PublishReturned, findPublishReturned},
	{ExchangeMissing, findDeadEnds(MissingExchange)},
	{KeyUnroutable, findDeadEnds(Unroutable)},
	{ExpiriesCycle, findDeadEnds(ExpiryCycle)},
	{QueueExpired, findQueueExpired},
	{OverflowRefused, findOverflowRefused},
	{PoisonLoop, findPoisonLoop},
	{GoodStuck, findGoodStuck},
	{UnboundedRetry, findUnboundedRetry},
	{RetryStorm, findRetryStorm},
	{BacklogGrowing, findBacklogGrowing},
	{GoodPending, findGoodPending},
	{ConsumersIdle, findConsumersIdle},
	{ScaledLimit, findScaledLimits},
	{HeadOfLine, findHeadOfLine},
	{EarlyExpiry, findEarlyExpiry},
	{DeadLettersGrowing, findDLQGrowing},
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
func Findings(run *Run) []Finding {
	findings, checked := []Finding{}, run.checkedPaths()
	for _, finder := range finders {
		found := finder.find(run)
		for i := range found {
			f := &found[i]
			if slices.Contains(run.Allow, finder.code) || slices.ContainsFunc(f.paths, func(path string) bool { return checked[path] }) {
				f.Verdict = ""
			}
			f.Code, f.paths = finder.code, nil
		}
		// Those that decide the verdict are never the ones left out.
		slices.SortStableFunc(found, func(a, b Finding) int { return severity[b.Verdict] - severity[a.Verdict] })
		if more := len(found) - maxPerCode; more > 0 {
			found = found[:maxPerCode]
			found[maxPerCode-1].Message += fmt.Sprintf(" There are %d more like this.", more)
		}
		findings = append(findings, found...)
	}
	return findings
}

// Has tells whether a run has a finding with this code.
func (r *Run) Has(code string) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Code == code })
}

// deciding gives findings their default verdict, which a check on one of the paths overrules.
func deciding(verdict Verdict, findings []Finding, paths ...string) []Finding {
	for i := range findings {
		findings[i].Verdict, findings[i].paths = verdict, append(findings[i].paths, paths...)
	}
	return findings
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
