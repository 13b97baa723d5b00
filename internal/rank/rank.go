// Package rank orders the variants of a judged result, and says why each has its place.
// It leaves verdicts to package judge, and the sentences around its phrases to package report.
package rank

import (
	"cmp"
	"slices"

	"dlxbench/result"
)

// Variants orders the variants of a judged result, the best first. It is nil where there is nothing
// to choose or to say: for one variant, unless a rate was swept, for runs without a good ledger, and for an audit.
func Variants(r *result.Result) []result.Rank {
	if r.Audit != nil {
		return nil
	}
	if r.Tune != nil {
		return candidates(r)
	}
	if r.Searched() {
		return rankCapacities(r.Capacity)
	}
	if !slices.ContainsFunc(r.Runs, func(run *result.Run) bool { return run.Good != nil }) {
		return nil
	}
	field := contenders(r.Runs)
	if len(field) == 1 && field[0].hold == nil {
		return nil
	}
	return ranks(order(field, criteria), func(c *contender) result.Rank {
		rank := result.Rank{Variant: c.variant, Set: c.worst.Set, Why: c.why(field)}
		if c.hold != nil {
			rank.HoldsUpTo = &c.hold.upTo
		}
		return rank
	})
}

// order splits the field by the first criterion, and each part by the rest. What stays together ties.
func order(field []*contender, by []*criterion) (places [][]*contender) {
	if len(field) == 1 || len(by) == 0 {
		// Figures that tie must not seem to order the variants.
		return [][]*contender{slices.SortedFunc(slices.Values(field), func(a, b *contender) int { return a.played - b.played })}
	}
	parts := clusters(field, by[0].compare, by[0].ties)
	for i, part := range parts {
		for _, c := range part {
			if i > 0 && c.lostOn == nil {
				c.lostOn, c.lostTo = by[0], parts[0][0]
			} else if i == 0 && len(parts) > 1 {
				c.wonOn = by[0]
			}
		}
		places = append(places, order(part, by[1:])...)
	}
	return places
}

// clusters groups each item with the best one that it ties with. Ties are not transitive, so
// measuring from a leader keeps a chain of small steps from joining the best to the worst.
func clusters[T any](items []T, compare func(a, b T) int, ties func(leader, other T) bool) (parts [][]T) {
	for _, item := range slices.SortedStableFunc(slices.Values(items), compare) {
		if i := slices.IndexFunc(parts, func(part []T) bool { return ties(part[0], item) }); i >= 0 {
			parts[i] = append(parts[i], item)
		} else {
			parts = append(parts, []T{item})
		}
	}
	return parts
}

// ranks numbers places as in a race: after two firsts comes the third.
func ranks[T any](places [][]T, describe func(T) result.Rank) (ranking []result.Rank) {
	for _, place := range places {
		number := len(ranking) + 1
		for _, item := range place {
			rank := describe(item)
			if rank.Rank = number; len(place) > 1 {
				rank.Why += result.TieMark
			}
			ranking = append(ranking, rank)
		}
	}
	return ranking
}

// rankCapacities orders searches by the rate that held.
func rankCapacities(searches []result.Capacity) []result.Rank {
	if len(searches) < 2 {
		return nil
	}
	rate := func(c result.Capacity) float64 { return *cmp.Or(c.Rate, new(-1.0)) }
	bracketsOverlap := func(leader, other result.Capacity) bool {
		return rate(other) == rate(leader) || rate(other) > 0 && other.FailedAt != nil && *other.FailedAt > rate(leader)
	}
	places := clusters(searches, func(a, b result.Capacity) int { return cmp.Compare(rate(b), rate(a)) }, bracketsOverlap)
	return ranks(places, func(c result.Capacity) result.Rank {
		why := "sustains " + perSecond(rate(c))
		switch {
		case c.Rate == nil:
			why = "has no known capacity"
		case *c.Rate == 0:
			why = "sustains no rate"
		case c.FailedAt == nil:
			why = "sustains at least " + perSecond(*c.Rate)
		}
		return result.Rank{Variant: c.Variant, Why: why}
	})
}
