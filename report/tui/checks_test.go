package tui

import (
	"strings"
	"testing"
	"time"

	"github.com/muesli/termenv"

	"dlxbench/result"
)

func TestChecksShowLiveValues(t *testing.T) {
	b := busy("orders", 8, 0)
	b.TimeScale = 10
	b.current().totals.Checks = []result.Check{{Check: "publish.rate > 900"}, {Check: "queues[orders.dlq].growth < 5/s"}}
	b.advance(start.Add(time.Hour))
	for page, want := range map[int]string{
		0: "✗ queues[orders.dlq].growth < 5/s (9.5/s)  ✓ publish.rate > 900 (1,000/s)",
		3: "unknown messages.lost == 0  not measured yet",
	} {
		b.page = page
		if screen := (view{b, newTheme(termenv.Ascii, true)}).draw(80, 24); !strings.Contains(screen, want) || strings.Contains(screen, "Enlarge") {
			t.Errorf("page %d lacks %q:\n%s", page, want, screen)
		}
	}
}
