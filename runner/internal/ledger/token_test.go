package ledger

import (
	"testing"
	"time"
)

func TestATokenOutlivesTheMarkerOfAMessageThatIsDone(t *testing.T) {
	done, open, unsent := NewID(0, 0, 1), NewID(0, 0, 2), NewID(0, 0, 3)
	tokens := Tokens{Prefix: "abcdef", Done: func(id ID) bool { return id == done }}
	scheduled := func(token Token) (time.Duration, bool) {
		m, ours := tokens.Marker(string(token[:]))
		return m.Scheduled, ours
	}
	first, second := tokens.Issue(Marker{ID: done, Scheduled: time.Second}), tokens.Issue(Marker{ID: open, Scheduled: time.Second})
	for _, want := range []time.Duration{time.Second, 0} {
		tokens.Sweep()
		if got, ours := scheduled(first); got != want || !ours {
			t.Errorf("the one that is done was scheduled at %v, and is ours: %v", got, ours)
		}
	}
	if got, _ := scheduled(second); got != time.Second {
		t.Errorf("the open one was scheduled at %v", got)
	}
	if _, ours := scheduled((&Tokens{Prefix: "abcdef"}).Issue(Marker{ID: unsent})); ours {
		t.Error("a token that was never issued is ours")
	}
}
