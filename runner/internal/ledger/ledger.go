// Package ledger keeps what is known of each message of a run, and says which fate that shows.
// What the facts mean for a run is left to the observer.
package ledger

import (
	"iter"
	"sync"
	"sync/atomic"

	"dlxbench/internal/idmap"
)

// Entry is all that is known of one message, in four bytes: from the top, its attempts
// (5 bits), its last known flow (16 bits, 0 if it was never sent) and the facts below.
type Entry uint32

// The facts, and where the rest of an entry lies.
const (
	Accepted   Entry = 1 << iota // confirmed, or seen
	Returned                     // its publish reached no queue
	TurnedDown                   // its publish was nacked, for this copy or another
	Processed                    // a handler succeeded on it, or on a copy
	Parked
	Pending
	Dropped
	Failed   // at least once
	Poisoned // a handler met it as poison
	InDoubt  // it may have been on its way, or at work in a service, when it was last seen
	Closed   // it has left the backlog

	flowShift     = iota
	MaxFlows      = 1<<16 - 1
	attemptsShift = flowShift + 16
	// inlineAttempts is the most that an entry holds; further ones are counted beside it.
	inlineAttempts = 1<<5 - 1
)

// Has tells whether any of the facts holds.
func (e Entry) Has(facts Entry) bool { return e&facts != 0 }

// Flow is the index of the last known flow; -1 if it was never sent.
func (e Entry) Flow() int { return int(e>>flowShift&MaxFlows) - 1 }

// Cell is the place of an entry in the ledger. The zero Cell is none.
type Cell struct {
	page  *page
	index int
}

// Exists is false for the cell of an id that lies outside the ledger.
func (c Cell) Exists() bool { return c.page != nil }

func (c Cell) Read() Entry {
	_, e := c.page.load(c.index)
	return e
}

// change returns the entry as it was before.
func (c Cell) change(unset, set Entry) Entry {
	for {
		if word, old := c.page.load(c.index); word.CompareAndSwap(uint32(old), uint32(old&^unset|set)) {
			return old
		}
	}
}

// Mark adds facts and returns the entry as it was before.
func (c Cell) Mark(facts Entry) Entry { return c.change(0, facts) }

// Unmark takes facts back.
func (c Cell) Unmark(facts Entry) { c.change(facts, 0) }

// Move sets the last known flow, and returns the entry as it was before.
func (c Cell) Move(flow int) Entry { return c.change(MaxFlows<<flowShift, Entry(flow+1)<<flowShift) }

// book holds the cells of one publisher group.
type book struct {
	copies  int
	growing sync.Mutex
	pages   atomic.Pointer[[]*page]
}

// Ledger has a cell for every message of a run.
type Ledger struct {
	Shard, Shards int64 // it has the numbers that leave shard when divided by shards
	books         []*book
	shelf         shelf
	extraAttempts idmap.Map[ID, int64]
}

// AddBook makes room for the next publisher group.
func (l *Ledger) AddBook(copies int) {
	b := &book{copies: copies}
	b.pages.Store(new([]*page))
	l.books = append(l.books, b)
}

// Open returns the cell of a message that is about to be sent.
func (l *Ledger) Open(id ID) Cell {
	for {
		if c := l.Cell(id); c.Exists() {
			return c
		}
		b := l.books[id.Group()]
		b.growing.Lock()
		b.pages.Store(new(append(*b.pages.Load(), &page{shelf: &l.shelf})))
		b.growing.Unlock()
	}
}

// Cell finds the place of an id.
func (l *Ledger) Cell(id ID) Cell {
	if id.Group() >= len(l.books) {
		return Cell{}
	}
	b := l.books[id.Group()]
	index, pages := id.Number()/l.Shards*int64(b.copies)+int64(id.Copy()), *b.pages.Load()
	if id.Copy() >= b.copies || index/pageCells >= int64(len(pages)) {
		return Cell{}
	}
	return Cell{pages[index/pageCells], int(index % pageCells)}
}

// Attempt counts one more attempt on a message and returns its number, from 1.
func (l *Ledger) Attempt(id ID, c Cell) int64 {
	for {
		word, old := c.page.load(c.index)
		if old>>attemptsShift == inlineAttempts {
			return inlineAttempts + idmap.Increment(&l.extraAttempts, id)
		}
		if word.CompareAndSwap(uint32(old), uint32(old+1<<attemptsShift)) {
			return int64(old>>attemptsShift) + 1
		}
	}
}

// Attempts is how many a message has had.
func (l *Ledger) Attempts(id ID, e Entry) int64 {
	if e>>attemptsShift == inlineAttempts {
		return inlineAttempts + l.extraAttempts.Get(id)
	}
	return int64(e >> attemptsShift)
}

// All yields every message that was sent.
func (l *Ledger) All() iter.Seq2[ID, Entry] {
	return func(yield func(ID, Entry) bool) {
		entries := new([pageCells]Entry)
		for group, b := range l.books {
			number, copyIndex := l.Shard, 0
			for _, page := range *b.pages.Load() {
				page.copyTo(entries)
				for _, e := range entries {
					if e.Flow() >= 0 && !yield(NewID(group, copyIndex, number), e) {
						return
					}
					if copyIndex++; copyIndex == b.copies {
						number, copyIndex = number+l.Shards, 0
					}
				}
			}
		}
	}
}
