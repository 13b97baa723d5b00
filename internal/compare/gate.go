package compare

import (
	"fmt"
	"math"
	"strings"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

// Gate turns a worsening of one path beyond a share of the baseline into a failure.
type Gate struct {
	text    string
	metric  metric
	allowed float64
}

// Decision is a gate's answer for one figure of one pair.
type Decision struct {
	Gate    string         `json:"gate"`
	Of      string         `json:"of"`
	Path    string         `json:"path,omitempty"`
	Verdict result.Verdict `json:"verdict"`
	Reason  string         `json:"reason"`
}

// ParseGate reads PATH=PCT, where PCT is a percentage with or without its sign.
func ParseGate(text string) (Gate, error) {
	at := strings.LastIndex(text, "=")
	percent, ok := notation.Number(strings.TrimSuffix(strings.TrimSpace(text[at+1:]), "%"))
	if at < 0 || !ok || percent < 0 {
		return Gate{}, fmt.Errorf("%q: expected PATH=PCT with a percentage of 0 or more, such as latency.p99=10%%", text)
	}
	path := strings.TrimSpace(text[:at])
	m, err := parseMetric(path)
	return Gate{text: fmt.Sprintf("%s=%v%%", path, percent), metric: m, allowed: percent / 100}, err
}

func (g Gate) decide(f Figure) (result.Verdict, string) {
	switch f.Outcome {
	case Saturated:
		return result.Unknown, "the harness was saturated in every run of one side"
	case Unmeasured:
		return result.Unknown, "it was not measured in every run of both sides"
	}
	verdict, reason := g.weigh(f)
	if verdict == result.Pass && f.mayBeWorse() || verdict == result.Fail && f.mayBeBetter() {
		return result.Unknown, reason + ", but that rests on a lower bound"
	}
	return verdict, reason
}

func (g Gate) weigh(f Figure) (result.Verdict, string) {
	if n := f.runsWorseThanZero(); n > 0 {
		return result.Fail, fmt.Sprintf("worse than a baseline of 0 in %d of %d runs", n, len(f.Other.Values))
	}
	worsening := f.worsening(*f.Other.Median)
	reason := "no worse"
	switch {
	case worsening > 0 && f.Change == nil:
		reason = "worse than a baseline of 0"
	case worsening > 0:
		reason = fmt.Sprintf("%.1f%% worse", 100*math.Abs(*f.Change))
	}
	const rounding = 1 + 1e-9 // a change of exactly the allowed share passes
	beyond := worsening > g.allowed*math.Abs(*f.Baseline.Median)*rounding
	switch {
	case f.P == nil:
		reason += fmt.Sprintf(", by the medians alone (judging noise takes %d runs a side)", RunsForSignificance)
	case beyond && !f.significant():
		return result.Pass, reason + fmt.Sprintf(", which noise can explain (p=%.3f)", *f.P)
	case beyond:
		reason += fmt.Sprintf(" (p=%.3f)", *f.P)
	}
	if beyond {
		return result.Fail, reason
	}
	return result.Pass, reason
}
