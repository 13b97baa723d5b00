package ledger

import (
	"flag"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func TestAPackedPageLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kinds := rapid.SliceOfN(rapid.Uint32(), 1, 40).Draw(t, "kinds")
		share, chance := rapid.Float64Range(0, 1).Draw(t, "share"), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		var entries, again [pageCells]Entry
		for i := range entries {
			if entries[i] = Entry(kinds[0]); chance.Float64() < share {
				entries[i] = Entry(kinds[chance.IntN(len(kinds))])
			}
		}
		if unpack(pack(&entries), &again); again != entries {
			t.Fatal("the page has changed")
		}
	})
}

func newLedger() *Ledger {
	l := &Ledger{Shards: 1}
	l.AddBook(1)
	return l
}

func TestNoChangeIsLostWhilePagesArePackedAndOpened(t *testing.T) {
	const pages, workers, rounds = 4 * pagesAtHand, 4, 20
	l := newLedger()
	var cells []Cell // held, as a consumer holds its deliveries
	for n := range int64(pages) {
		cells = append(cells, l.Open(NewID(0, 0, n*pageCells+n)))
		cells[n].Move(0)
	}
	var running sync.WaitGroup
	for worker := range workers {
		running.Go(func() {
			for i := range int64(rounds * pages) {
				n := (i + int64(worker)*pagesAtHand) % pages
				l.Attempt(NewID(0, 0, n*pageCells+n), cells[n])
			}
		})
	}
	running.Wait()
	seen := 0
	for id, e := range l.All() {
		if seen++; l.Attempts(id, e) != workers*rounds {
			t.Errorf("message %d has %d attempts", id.Number(), l.Attempts(id, e))
		}
	}
	if seen != pages {
		t.Errorf("%d messages are in the ledger", seen)
	}
}

var messages = flag.Int64("messages", 4_000_000, "how many the ledger is filled with; a day at 10,000 a second is 864000000")

func TestSettledMessagesTakeAlmostNoRoom(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	l, before, chance := newLedger(), heap(), rand.New(rand.NewPCG(1, 1))
	var parked, found int64
	for n := range *messages {
		id, facts := NewID(0, 0, n), Accepted|Closed|Processed
		c := l.Open(id)
		c.Move(0)
		switch draw := chance.Float64(); {
		case draw < 0.001:
			facts, parked = Accepted|Failed|Poisoned|Parked, parked+1
		case draw < 0.05:
			facts |= Failed
		}
		c.Mark(facts)
	}
	used := heap() - before
	for _, e := range l.All() {
		if e.Has(Parked) {
			found++
		}
	}
	// 100 MB for a day is 0.115 bytes a message.
	if t.Logf("%d bytes", used); float64(used) > 1e6+0.1*float64(*messages) || found != parked {
		t.Errorf("%d messages take %d bytes, and %d of the %d parked are found", *messages, used, found, parked)
	}
}
