package result

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

// ranking collects the findings of one code, each with the size of its harm.
type ranking []rankedFinding

type rankedFinding struct {
	Finding
	harm float64
}

func (r *ranking) add(queue string, harm float64, format string, figures ...any) {
	*r = append(*r, rankedFinding{Finding{Queue: queue, Message: fmt.Sprintf(format, figures...)}, harm})
}

func (r *ranking) worstFirst() (findings []Finding) {
	slices.SortFunc(*r, func(a, b rankedFinding) int {
		return cmp.Or(cmp.Compare(b.harm, a.harm), cmp.Compare(a.Queue, b.Queue), cmp.Compare(a.Message, b.Message))
	})
	for _, ranked := range *r {
		findings = append(findings, ranked.Finding)
	}
	return findings
}

func comma(n int64) string { return humanize.Comma(n) }

func roundedCount(n float64) string { return comma(int64(math.Round(n))) }

// roundedTime keeps three digits, or whole seconds.
func roundedTime(seconds float64) string {
	if days := seconds / (24 * 3600); days >= 2 {
		return roundedCount(days) + " days"
	}
	d, unit := Duration(seconds), time.Microsecond
	for d >= 1000*unit && unit < time.Second {
		unit *= 10
	}
	return d.Round(unit).String()
}

func describeMove(route Route) string {
	switch route.Move {
	case MovePublish:
		return fmt.Sprintf("their publish by %q", route.From)
	case MoveExpired:
		return fmt.Sprintf("their expiry from %q", route.From)
	case MoveMaxLen:
		return fmt.Sprintf("the length limit of %q", route.From)
	case MoveDeliveryLimit:
		return fmt.Sprintf("the delivery limit of %q", route.From)
	default:
		return fmt.Sprintf("their %s from %q", route.Move, route.From)
	}
}

// leftQueue is the queue that a move leaves; a publish leaves none.
func leftQueue(route Route) string {
	if route.Move == MovePublish {
		return ""
	}
	return route.From
}
