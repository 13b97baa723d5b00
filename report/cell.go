package report

import "dlxbench/result"

// Cell is a figure with what it means, so that no medium has to read its text, which may be a user's.
type Cell struct {
	Text  string
	Tone  Tone
	Fates []string // those that it counts, for a medium that defines them
}

// Tone is the kind of news in a cell; "" for none.
type Tone string

// The tones.
const (
	Passed    Tone = "pass"
	Failed    Tone = "fail"
	Undecided Tone = "unknown"
	Expected  Tone = "expected"
	Harm      Tone = "bad" // of a figure, whatever the verdict
)

var verdictTones = map[string]Tone{
	string(result.Pass): Passed, string(result.Fail): Failed, string(result.Unknown): Undecided,
	ExpectedFailure: Expected, UnexpectedPass: Failed,
}

// VerdictTone is for a verdict or a finding's mark, as this package writes them.
func VerdictTone(verdict string) Tone { return verdictTones[verdict] }

func verdictCell(verdict string) Cell { return Cell{Text: verdict, Tone: VerdictTone(verdict)} }

func runVerdictCell(run *result.Run) Cell { return verdictCell(RunVerdict(run)) }

// Texts makes cells that have no tone.
func Texts(texts ...string) []Cell {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	return cells
}

func (c Cell) harmIf(harmful bool) Cell {
	if harmful {
		c.Tone = Harm
	}
	return c
}

// counting notes that the cell has the number of messages that met a fate.
func (c Cell) counting(fate result.Fate) Cell {
	c.Fates = append(c.Fates, fate.Name)
	return c.harmIf(fate.Name == "lost" && fate.Count > 0)
}
