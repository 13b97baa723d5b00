package service

import (
	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
)

// lossesByCause counts each message that a crash or a stop has cost once. strikes are those of strikesMade.
func (t *tracker) lossesByCause(strikes []result.Strike) map[string]result.Gone {
	losses, counted := map[string]result.Gone{}, map[ledger.ID]bool{}
	count := func(v *visit, cause string) {
		if gone := v.gone(); cause != "" && !counted[v.ID] && gone != (result.Gone{}) {
			losses[cause], counted[v.ID] = losses[cause].Plus(gone), true
		}
	}
	for i, s := range t.points.struck {
		count(s.visit, strikes[i].Cause)
	}
	for _, c := range t.casualties {
		count(c.visit, c.cause())
	}
	return losses
}

// gone counts the visit's message, if the census has shown that it is.
func (v *visit) gone() result.Gone {
	switch fate := v.report.FateOf(&v.Message); {
	case fate == ledger.IsLost:
		return result.Gone{Lost: 1}
	case fate != ledger.IsDropped:
		return result.Gone{}
	case v.Draws().Poison(v.Fail.Poison):
		return result.Gone{PoisonDropped: 1}
	default:
		return result.Gone{GoodDropped: 1}
	}
}

// cause is "" for a failed message that the service might never have sent on, had it lived.
func (c casualty) cause() string {
	switch {
	case c.atStop:
		return result.LostAtStop
	case c.doomed() && c.totals.Republishes.AfterAck > 0:
		return result.AckBeforeRepublish
	case !c.doomed() || c.totals.AckedUndone > 0:
		return result.AckBeforeDone
	default:
		return ""
	}
}
