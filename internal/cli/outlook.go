package cli

import (
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize/english"

	"dlxbench/internal/notation"
	"dlxbench/internal/play"
	"dlxbench/internal/routing"
	"dlxbench/scenarios"
)

// longWait is the time from which a rehearsal is suggested.
const longWait = 5 * time.Minute

// lengthOf adds up how long turns take if their drains end with the last retry, and if they run to their
// limits. open is true if some of it depends on the broker's speed alone.
func lengthOf(turns []play.Turn) (usual, most time.Duration, open bool) {
	chains := map[*scenarios.Plan]time.Duration{}
	for _, t := range turns {
		if _, known := chains[t.Plan]; !known {
			chains[t.Plan] = routing.New(t.Plan).Survey().LongestChain()
		}
		length := t.Plan.Length()
		usual, most, open = usual+length+min(chains[t.Plan], t.Plan.Drain), most+length+t.Plan.Drain, open || length == 0
	}
	return usual, most, open
}

func about(d time.Duration) string {
	unit := time.Second
	if d >= longWait {
		unit = time.Minute
	}
	return notation.DurationText(max(d.Round(unit), unit))
}

// outlookOf says how long turns take, one after the other.
func outlookOf(turns []play.Turn) string {
	usual, most, open := lengthOf(turns)
	runs := english.Plural(len(turns), "run", "")
	if open {
		return runs + ", for as long as the broker needs to take the messages"
	}
	text := fmt.Sprintf("%s: about %s", runs, about(usual))
	if about(most) != about(usual) {
		text += fmt.Sprintf(", or up to %s if messages are slow to settle", about(most))
	}
	if usual >= longWait && turns[0].Heading.TimeScale == 0 && usual/time.Duration(len(turns)) >= time.Minute {
		text += fmt.Sprintf("; --time-scale %g would rehearse it", math.Pow(10, math.Ceil(math.Log10(usual.Minutes()))))
	}
	return text
}

// eachTakes is the usual length of one of the turns.
func eachTakes(turns []play.Turn) string {
	usual, _, _ := lengthOf(turns)
	return about(usual / time.Duration(len(turns)))
}
