package rank

import (
	"fmt"
	"slices"
	"strconv"

	"dlxbench/internal/judge"
	"dlxbench/internal/notation"
	"dlxbench/result"
)

// why is a phrase that follows the variant's name: what the first achieved, and what any other costs.
func (c *contender) why(field []*contender) string {
	switch {
	case c.hold == nil && c.worst.Verdict != result.Pass:
		return c.shortfall()
	case c.hold == nil:
		return c.standing(field)
	case c.hold.upTo == 0, c.lostOn == byHold, len(field) == 1:
		return c.hold.String()
	case c.lostOn == nil:
		return c.hold.String() + ", where it " + c.standing(field)
	default:
		return c.hold.String() + ", but " + c.standing(field)
	}
}

func checkText(c result.Check) string { return c.Check }

func (c *contender) shortfall() string {
	verdict, where := "is undecided", ""
	if c.worst.Verdict == result.Fail {
		verdict = "fails"
		if c.worst.Expect == result.Fail {
			verdict += ", as expected"
		}
	}
	if sweep := c.worst.Sweep; sweep != nil {
		where = "at " + sweep.Path + "=" + sweep.Value + " "
	} else if c.runs > 1 {
		where = "in one run "
	}
	return verdict + ": " + where + "it " + judge.Reason(c.worst, checkText)
}

// standing is for a variant that passed.
func (c *contender) standing(field []*contender) string {
	switch c.lostOn {
	case byGood:
		if c.good.Published == 0 {
			return "has no good messages to process"
		}
		return "leaves " + c.goodLeft() + " unprocessed" + c.overRuns()
	case byPoison:
		return "discards " + notation.Counted(c.poison.Discarded(), "poison message") + c.overRuns()
	case byLatency:
		return "has " + c.p99Text() + ", against " + notation.Span(c.lostTo.p99())
	case byDeliveries:
		if c.deliveries == nil || *c.lostTo.deliveries == 0 {
			return "has no deliveries to compare"
		}
		return "costs " + percent(*c.deliveries / *c.lostTo.deliveries - 1, 2) + " more deliveries"
	case byBrokerCPU:
		return "costs the broker " + percent(*c.brokerCPU / *c.lostTo.brokerCPU - 1, 2) + " more CPU"
	default:
		return c.achievement() + c.edge(field)
	}
}

func (c *contender) achievement() string {
	text := "processed every good message"
	if c.good.Published == 0 {
		text = "passed with no good messages to process"
	} else if c.good.NotProcessed() > 0 {
		text = "processed all but " + c.goodLeft() + c.overRuns()
	}
	switch {
	case c.poison.Discarded() > 0:
		return text + " and discarded " + notation.Counted(c.poison.Discarded(), "poison message") + c.overRuns()
	case c.poison.Parked+c.poison.Pending > 0:
		return text + " and kept the poison"
	default:
		return text
	}
}

// edge is the figure that decided for the first, where its achievement does not tell. It is
// called the best only if no variant beats it, not even one that fell behind earlier.
func (c *contender) edge(field []*contender) string {
	beaten := c.wonOn != nil && slices.ContainsFunc(field, func(other *contender) bool { return c.wonOn.compare(other, c) < 0 && !c.wonOn.ties(other, c) })
	switch {
	case c.wonOn == byLatency && beaten:
		return ", with " + c.p99Text()
	case c.wonOn == byLatency:
		return ", with the lowest p99 (" + notation.Span(c.p99()) + ")"
	case c.wonOn == byDeliveries && beaten:
		return fmt.Sprintf(", with %.2f deliveries a message", *c.deliveries)
	case c.wonOn == byDeliveries:
		return fmt.Sprintf(", with the fewest deliveries (%.2f a message)", *c.deliveries)
	case c.wonOn == byBrokerCPU:
		return ", with less of the broker's CPU"
	default:
		return ""
	}
}

func (p pool) goodLeft() string {
	return notation.Counted(p.good.NotProcessed(), "good message") + " (" + percent(float64(p.good.NotProcessed())/float64(p.good.Published), 3) + ")"
}

func (p pool) p99Text() string {
	switch {
	case p.latency == nil:
		return "no measured p99"
	case p.p99() == unmeasured:
		return "a p99 of at least " + notation.Span(p.latency.P99)
	default:
		return "a p99 of " + notation.Span(p.latency.P99)
	}
}

// overRuns says that a count is a sum, which no table shows.
func (p pool) overRuns() string {
	if p.runs == 1 {
		return ""
	}
	return fmt.Sprintf(" over %d runs", p.runs)
}

func percent(share float64, digits int) string {
	return strconv.FormatFloat(notation.Significant(100*share, digits), 'f', -1, 64) + "%"
}
