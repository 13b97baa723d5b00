package result

import "cmp"

// Audit is what a fixed set of trials has shown of one service. The trials that were played are the result's Runs.
type Audit struct {
	Service string `json:"service"`
	Queue   string `json:"queue"`
	// Behaviour says what the service does, a clause each.
	Behaviour []string `json:"behaviour"`
	Trials    []Trial  `json:"trials"`
}

// Trial is one line of an audit.
type Trial struct {
	Name string `json:"name"`
	// Verdict is "" for a trial that was not tested since it lacks something, and Unknown if it was asked for by name all the same,
	// was cut short, missed its point or needs more time.
	Verdict Verdict `json:"verdict,omitempty"`
	// Says is what the trial showed, or else why it is not tested and what to add.
	Says    string   `json:"says"`
	Defects []Defect `json:"defects,omitempty"`
}

// Defect is a finding of a trial. One with no Verdict is a note.
type Defect struct {
	Finding
	// Frames prove it: what passed for one message, in order.
	Frames []string `json:"frames,omitempty"`
}

// Verdict is the worst of its trials', and Unknown if none was tested.
func (a *Audit) Verdict() Verdict {
	var worst Verdict
	for _, t := range a.Trials {
		if t.Verdict != "" {
			worst = Worst(cmp.Or(worst, Pass), t.Verdict)
		}
	}
	return cmp.Or(worst, Unknown)
}
