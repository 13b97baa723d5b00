package runner

import (
	"iter"
	"sync"
	"sync/atomic"

	"dlxbench/internal/idmap"
)

// entry is all that is known of one message, in four bytes: from the top, its attempts
// (5 bits), its last known flow (16 bits, 0 if it was never sent) and the facts below.
type entry uint32

const (
	accepted   entry = 1 << iota // confirmed, or seen
	returned                     // its publish reached no queue
	turnedDown                   // its publish was nacked, for this copy or another
	processed                    // a handler succeeded on it, or on a copy
	parked
	pending
	dropped
	failed   // at least once
	poisoned // a handler met it as poison
	inDoubt  // its only copy was an unconfirmed republish when the run ended
	closed   // it has left the backlog

	flowShift     = iota
	maxFlows      = 1<<16 - 1
	attemptsShift = flowShift + 16
	// inlineAttempts is the most that an entry holds; further ones are counted beside it.
	inlineAttempts = 1<<5 - 1
)

func (e entry) has(facts entry) bool { return e&facts != 0 }

func (e entry) flow() int { return int(e>>flowShift&maxFlows) - 1 }

// cell is the place of an entry in the ledger.
type cell struct{ word atomic.Uint32 }

func (c *cell) read() entry { return entry(c.word.Load()) }

// mark adds facts and returns the entry as it was before.
func (c *cell) mark(facts entry) entry { return entry(c.word.Or(uint32(facts))) }

// move sets the last known flow, and returns the entry as it was before.
func (c *cell) move(flow int) entry {
	for {
		old := c.word.Load()
		if c.word.CompareAndSwap(old, old&^(maxFlows<<flowShift)|uint32(flow+1)<<flowShift) {
			return entry(old)
		}
	}
}

const pageCells = 1 << 12

// book holds the cells of one publisher group, in pages that never move.
type book struct {
	copies  int
	growing sync.Mutex
	pages   atomic.Pointer[[]*[pageCells]cell]
}

// ledger has a cell for every message of a run.
type ledger struct {
	shard, shards int64 // it has the numbers that leave shard when divided by shards
	books         []*book
	extraAttempts idmap.Map[messageID, int64]
}

func (l *ledger) addBook(copies int) {
	b := &book{copies: copies}
	b.pages.Store(new([]*[pageCells]cell))
	l.books = append(l.books, b)
}

// open returns the cell of a message that is about to be sent.
func (l *ledger) open(id messageID) *cell {
	for {
		if c := l.cell(id); c != nil {
			return c
		}
		b := l.books[id.group()]
		b.growing.Lock()
		b.pages.Store(new(append(*b.pages.Load(), new([pageCells]cell))))
		b.growing.Unlock()
	}
}

// cell returns nil for an id that lies outside the ledger.
func (l *ledger) cell(id messageID) *cell {
	if id.group() >= len(l.books) {
		return nil
	}
	b := l.books[id.group()]
	index, pages := id.number()/l.shards*int64(b.copies)+int64(id.copyIndex()), *b.pages.Load()
	if id.copyIndex() >= b.copies || index/pageCells >= int64(len(pages)) {
		return nil
	}
	return &pages[index/pageCells][index%pageCells]
}

// attempt counts one more attempt on a message and returns its number, from 1.
func (l *ledger) attempt(id messageID, c *cell) int64 {
	for {
		old := c.word.Load()
		if old>>attemptsShift == inlineAttempts {
			return inlineAttempts + idmap.Increment(&l.extraAttempts, id)
		}
		if c.word.CompareAndSwap(old, old+1<<attemptsShift) {
			return int64(old>>attemptsShift) + 1
		}
	}
}

func (l *ledger) attempts(id messageID, e entry) int64 {
	if e>>attemptsShift == inlineAttempts {
		return inlineAttempts + l.extraAttempts.Get(id)
	}
	return int64(e >> attemptsShift)
}

// all yields every message that was sent.
func (l *ledger) all() iter.Seq2[messageID, entry] {
	return func(yield func(messageID, entry) bool) {
		for group, b := range l.books {
			number, copyIndex := l.shard, 0
			for _, page := range *b.pages.Load() {
				for i := range page {
					if e := page[i].read(); e.flow() >= 0 && !yield(newID(group, copyIndex, number), e) {
						return
					}
					if copyIndex++; copyIndex == b.copies {
						number, copyIndex = number+l.shards, 0
					}
				}
			}
		}
	}
}
