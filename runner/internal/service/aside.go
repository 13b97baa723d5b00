package service

import (
	"regexp"
	"slices"
	"strings"

	"dlxbench/runner/internal/envelope"
	"dlxbench/runner/internal/proxy"
	"dlxbench/scenarios"
)

// reading is what a publish is taken for, if it does not lead back and only an ack can prove its message.
// A result and a parked copy both hold the token, and both go with an ack.
type reading int

const (
	asRepublish reading = iota
	asResult
	asUnclear
)

// outlet is a place where such publishes go.
type outlet struct {
	results  int64 // messages that count as processed, though they were sent here
	failures bool  // a message that is known to have failed was sent here
}

var failureWords = regexp.MustCompile(`(?i)dead|dl[qx]|fail|err|park|poison|reject|invalid|quarantine|retr[yi]|wait|delay`)

// readAside weighs a publish that does not lead back.
func (v *visit) readAside(m *proxy.Message, step *scenarios.Step) (reading, *outlet) {
	hop := v.report.Route(&v.Message, step)
	// Keys may hold ids, so a place is its queues, or else the exchange that has none.
	place := strings.Join(hop.To, "\n")
	if place == "" {
		place = "\n" + m.Exchange
	}
	if v.outlets[place] == nil {
		v.outlets[place] = &outlet{}
	}
	to := v.outlets[place]
	if v.doomed() {
		to.failures = true
		return asRepublish, nil
	}
	namesFailure := func(name string) bool { return failureWords.MatchString(strings.ReplaceAll(name, v.queue.Name, "")) }
	copied, deadLetters := m.Headers().Get(envelope.TokenHeader).Exists(), v.report.Route(&v.Message, &rejectStep).To
	takesFailures := func(name string) bool {
		q := v.report.Queue(name)
		return q.Role == scenarios.Dead || q.Place().Role == scenarios.Wait || slices.Contains(deadLetters, name) || namesFailure(name) ||
			q.Place().Consumer != nil // whoever meets it there decides its fate
	}
	switch {
	case slices.ContainsFunc(hop.To, takesFailures), copied && to.failures:
		return asRepublish, nil
	case copied, to.failures, namesFailure(m.Exchange + " " + m.Key):
		return asUnclear, nil
	default:
		return asResult, to
	}
}

// noteAside takes a publish that leads aside under done: ack, and returns false if it is a republish.
func (v *visit) noteAside(m *proxy.Message, step *scenarios.Step) bool {
	read, to := v.readAside(m, step)
	if read == asRepublish {
		return false
	}
	if v.aside = max(v.aside, read); to != nil {
		v.resultTo = to
	}
	if read == asUnclear && v.onlyAcked() {
		v.disprove()
	}
	return true
}

// concludeAside counts, at the end of a visit, what only such a publish and its ack speak for.
func (v *visit) concludeAside() {
	switch {
	case v.aside == asResult && v.onlyAcked():
		v.resultTo.results++
	case v.aside == asUnclear && v.settled && !v.sentOn && !v.doomed() && !v.Processed():
		v.InDoubt()
		v.totals.UnclearResults++
	}
}
