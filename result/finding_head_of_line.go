package result

func findHeadOfLine(run *Run) []Finding {
	var found ranking
	for name, delay := range run.Delays {
		if delay.Blocked == 0 || delay.Late == nil {
			continue
		}
		found.add(name, float64(delay.Blocked),
			"In %q, %s of %s messages waited behind one with a later deadline, since only the head of a queue expires; the latest was %s late. "+
				"Use one wait queue for each delay (strategy ladder).", name, comma(delay.Blocked), comma(delay.Late.Count), roundedTime(delay.Late.Max))
	}
	return found.worstFirst()
}
