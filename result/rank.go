package result

import (
	"cmp"
	"slices"
	"strings"
)

// tieMark ends the Why of variants that share a rank.
const tieMark = " (a tie)"

// Phrase is Why without its mark of a tie, for a sentence that names the tie itself.
func (r Rank) Phrase() string { return strings.TrimSuffix(r.Why, tieMark) }

// Ranking orders the variants of a judged result, the best first. It is nil where there is nothing
// to choose or to say: for one variant, unless a rate was swept, and for runs without a good ledger.
func Ranking(r *Result) []Rank {
	if len(r.Capacity) > 0 {
		return rankCapacities(r.Capacity)
	}
	if !slices.ContainsFunc(r.Runs, func(run *Run) bool { return run.Good != nil }) {
		return nil
	}
	field := contenders(r.Runs)
	if len(field) == 1 && field[0].hold == nil {
		return nil
	}
	return ranks(order(field, criteria), func(c *contender) Rank {
		rank := Rank{Variant: c.variant, Why: c.why(field)}
		if c.hold != nil {
			rank.HoldsUpTo = &c.hold.upTo
		}
		return rank
	})
}

// Recommends tells whether a ranked variant is fit for use, whatever its place.
func (r *Result) Recommends(rank Rank) bool {
	switch {
	case len(r.Capacity) > 0:
		return slices.ContainsFunc(r.Capacity, func(c Capacity) bool { return c.Variant == rank.Variant && c.Verdict == Pass })
	case rank.HoldsUpTo != nil:
		return *rank.HoldsUpTo > 0
	default:
		return !slices.ContainsFunc(r.Runs, func(run *Run) bool { return run.Variant == rank.Variant && run.Verdict != Pass })
	}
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
func ranks[T any](places [][]T, describe func(T) Rank) (ranking []Rank) {
	for _, place := range places {
		number := len(ranking) + 1
		for _, item := range place {
			rank := describe(item)
			if rank.Rank = number; len(place) > 1 {
				rank.Why += tieMark
			}
			ranking = append(ranking, rank)
		}
	}
	return ranking
}

// groupBy keeps the groups, and the runs of each, in the order of play.
func groupBy[K cmp.Ordered](runs []*Run, key func(*Run) K) (groups [][]*Run) {
	at := map[K]int{}
	for _, run := range runs {
		i, known := at[key(run)]
		if !known {
			i, groups = len(groups), append(groups, nil)
			at[key(run)] = i
		}
		groups[i] = append(groups[i], run)
	}
	return groups
}
