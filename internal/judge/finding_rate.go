package judge

import (
	"cmp"
	"fmt"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

// rateTolerance is the share of the target rate that a run may fall short by.
const rateTolerance = 0.01

// lastPublishSlack is how late, in seconds, a run that sent everything may send its last message.
const lastPublishSlack = 0.1

func findRateNotReached(run evidence) []finding {
	publish := run.Publish
	// Poisson arrivals miss their mean by chance, which is no failure to keep up.
	scheduled := cmp.Or(publish.ScheduledRate, publish.TargetRate)
	var message string
	switch {
	case scheduled == nil && run.Complete && publish.Unsent > 0: // beside a publisher at max
		message = fmt.Sprintf("A publisher fell behind its rate, and never sent %s scheduled messages. %s",
			comma(publish.Unsent), cmp.Or(run.alarmAdvice(), "Lower the load beside it."))
	case scheduled == nil, run.Window <= 0, publish.Rate >= *scheduled*(1-rateTolerance):
		return nil
	case publish.ScheduledRate == nil && *scheduled*run.Window < 5000 && !run.Complete:
		return nil // a run under way has no ScheduledRate yet, and its first moments are too short to judge
	case publish.Unsent == 0 && run.Window*(1 - publish.Rate / *scheduled) < lastPublishSlack:
		return nil
	default:
		message = describeShortfall(run, *scheduled)
	}
	findings := []finding{{Message: message}}
	// Faults explain no more than what fell due while they lasted.
	if disturbed := run.publishersDisturbed(); disturbed > 0 && (scheduled == nil || float64(publish.Unsent) <= run.peakOffered(*scheduled)*disturbed) {
		return findings
	}
	return deciding(result.Unknown, findings, "publish.rate", "publish.unsent")
}

// peakOffered is the highest rate at which publishes fell due.
func (r evidence) peakOffered(mean float64) float64 {
	peak := mean
	for _, s := range r.Series {
		peak = max(peak, *cmp.Or(s.Offered, new(float64))/max(s.Span, result.SampleInterval))
	}
	return peak
}

func describeShortfall(run evidence, target float64) string {
	publish := run.Publish
	message := fmt.Sprintf("Published %s/s of the %s/s asked for (%.1f%% short), so the figures describe a lighter load.",
		notation.RoundedRate(publish.Rate), notation.RoundedRate(target), 100*(1-publish.Rate/target))
	if publish.Unsent > 0 {
		message += fmt.Sprintf(" Scheduled but never sent: %s.", comma(publish.Unsent))
	}
	switch {
	case run.StartSkew > rateTolerance*run.Window:
		return message + " The shards started " + notation.Span(run.StartSkew) + " apart: give them one --start-at."
	case run.publishersDisturbed() > 0:
		return message + " A fault held the publishers up: lengthen the run, so that they can catch up."
	case run.alarmAdvice() != "":
		return message + " " + run.alarmAdvice()
	case run.Harness.Saturated:
		return message + " dlxbench itself was saturated: lower the rate or give it more cores."
	default:
		return message + " Lower the rate, or raise the publishers' in_flight or count if they wait for confirms."
	}
}
