package result

// A storm needs all three.
const (
	stormCalls      = 50  // turned away
	stormTurnedAway = 0.1 // of all calls
	stormRetries    = 0.5 // of the calls turned away
)

func findRetryStorm(run *Run) []Finding {
	var found ranking
	for _, c := range run.Consumers {
		away, retries := float64(c.OverCapacity), float64(c.RetriesOverCapacity)
		if away < stormCalls || away < stormTurnedAway*float64(c.Attempts) || retries < stormRetries*away {
			continue
		}
		found.add(c.Queue, retries, "Retries add to the overload behind consumer %q: its dependency turned away %s of %s calls, and %.0f%% of those were retries. "+
			"Retry less often and later, with jittered backoff, or slow the consumers to the dependency's capacity.",
			c.Name, comma(c.OverCapacity), comma(c.Attempts), 100*retries/away)
	}
	return found.worstFirst()
}
