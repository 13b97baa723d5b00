package result

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"
)

// rateTolerance is the share of the target rate that a run may fall short by.
const rateTolerance = 0.01

func findRateNotReached(run *Run) []Finding {
	publish := run.Publish
	if publish.TargetRate == nil && run.Complete && publish.Unsent > 0 { // beside a publisher at max
		return []Finding{{Message: fmt.Sprintf("A publisher fell behind its rate, and never sent %s scheduled messages. Lower the load beside it.", humanize.Comma(publish.Unsent))}}
	}
	// Poisson arrivals miss their mean by chance, which is no failure to keep up.
	scheduled := cmp.Or(publish.ScheduledRate, publish.TargetRate)
	// A run under way has no ScheduledRate yet, and its first moments are too short to judge.
	if scheduled == nil || run.Window <= 0 || publish.ScheduledRate == nil && *scheduled*run.Window < 5000 && !run.Complete || publish.Rate >= *scheduled*(1-rateTolerance) {
		return nil
	}
	target := *scheduled
	message := fmt.Sprintf("Published %s/s of the %s/s asked for (%.1f%% short), so the figures describe a lighter load.",
		roundedRate(publish.Rate), roundedRate(target), 100*(1-publish.Rate/target))
	if publish.Unsent > 0 {
		message += fmt.Sprintf(" Scheduled but never sent: %s.", humanize.Comma(publish.Unsent))
	}
	if run.StartSkew > rateTolerance*run.Window {
		message += " The shards started " + Span(run.StartSkew) + " apart: give them one --start-at."
	} else if run.Harness.Saturated {
		message += " dlxbench itself was saturated: lower the rate or give it more cores."
	} else {
		message += " Lower the rate, or raise the publishers' in_flight or count if they wait for confirms."
	}
	return []Finding{{Message: message}}
}

// roundedRate keeps enough digits to show a shortfall of 1%.
func roundedRate(rate float64) string {
	if rate >= 1000 {
		return humanize.Comma(int64(rate + 0.5))
	}
	return strconv.FormatFloat(rate, 'g', 4, 64)
}
