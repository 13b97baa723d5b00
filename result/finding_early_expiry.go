package result

// brokerTick is how early a message can seem because the broker's clock counts whole milliseconds.
const brokerTick = 0.001

func findEarlyExpiry(run *Run) []Finding {
	var found ranking
	for name, delay := range run.Delays {
		if delay.Early == 0 || delay.Late == nil || delay.Late.Min >= -brokerTick {
			continue
		}
		found.add(name, -delay.Late.Min, "Of %s messages that expired from %q, %s came before their time, by up to %s. "+
			"Look for a policy with a lower message-ttl, and for a step or skew in the brokers' clocks.",
			comma(delay.Late.Count), name, comma(delay.Early), roundedTime(-delay.Late.Min))
	}
	return found.worstFirst()
}
