package tui

import (
	"strings"
	"testing"

	"dlxbench/result"
)

func TestAServiceIsShownFromItsStart(t *testing.T) {
	b := newBoard(Options{Runs: 1, Audit: true})
	expect := func(wants ...string) {
		t.Helper()
		screen := uncoloured(b, 80, 24)
		for _, want := range wants {
			if !strings.Contains(screen, want) || strings.Contains(screen, "\x1b[2J") {
				t.Errorf("no %q, or a raw escape, in\n%s", want, screen)
			}
		}
	}
	b.begin("stop", "stop")
	b.observe(result.Progress{Phase: result.Declaring}, start)
	expect("service to start")
	b.finish(&result.Run{Verdict: result.Fail, Services: []result.Service{{Name: "api", Done: "ack", Exits: 2, CPU: new(1.5), Output: "\x1b[2J.log"}}})
	b.page = 3
	expect("service api ✗ exits 2", "─ Services", "CPU time: 1.5 s", "─ Trials", "played")
}
