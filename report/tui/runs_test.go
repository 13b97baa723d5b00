package tui

import (
	"strings"
	"testing"

	"dlxbench/result"
)

func TestExpectedFailureIsShownAsSuch(t *testing.T) {
	b := newBoard(Options{Runs: 1})
	b.begin("requeue", "requeue")
	b.finish(&result.Run{Verdict: result.Fail, Expect: result.Fail, Findings: []result.Finding{
		{Code: result.RetryStorm}, {Code: result.PoisonLoop, Verdict: result.Fail},
	}})
	b.page = 3
	screen := strings.Join(strings.Fields(uncoloured(b, 80, 24)), " ")
	for _, want := range []string{"● requeue - - - - - fail (expected)", "● requeue [fail (expected)] poison-loop ● requeue retry-storm"} {
		if !strings.Contains(screen, want) {
			t.Errorf("no %q in %s", want, screen)
		}
	}
}
