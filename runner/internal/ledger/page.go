package ledger

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"

	"dlxbench/runner/internal/fifo"
)

const (
	pageCells = 1 << 12
	// pagesAtHand stay open whether or not they are in use.
	pagesAtHand = 32
	// taken is in the cells of a page that is being packed, so that no change is made behind the packer. No message has it.
	taken = ^Entry(0)
)

// page holds the entries of messages that are in a row. While none of them is in use it is packed,
// with nothing lost: most entries are alike, and only the others take room.
type page struct {
	shelf  *shelf
	open   atomic.Pointer[[pageCells]atomic.Uint32]
	used   atomic.Bool // since the shelf last looked
	packed string      // under the shelf's lock
}

// shelf lists the open pages, the longest open first.
type shelf struct {
	sync.Mutex
	open fifo.Ring[*page]
}

func (p *page) load(index int) (*atomic.Uint32, Entry) {
	if !p.used.Load() {
		p.used.Store(true)
	}
	for cells := p.open.Load(); ; cells = p.reopen() {
		if cells != nil {
			if e := Entry(cells[index].Load()); e != taken {
				return &cells[index], e
			}
		}
	}
}

// reopen also packs up to two pages that have fallen out of use, so that nobody waits for many at once.
func (p *page) reopen() *[pageCells]atomic.Uint32 {
	s := p.shelf
	s.Lock()
	defer s.Unlock()
	if cells := p.open.Load(); cells != nil {
		return cells
	}
	for looked, packed := 0, 0; looked < 4 && packed < 2 && s.open.Size > pagesAtHand; looked++ {
		if oldest := s.open.Pop(); oldest.used.Swap(false) {
			s.open.Push(oldest)
		} else {
			oldest.close()
			packed++
		}
	}
	var entries [pageCells]Entry
	unpack(p.packed, &entries)
	cells := new([pageCells]atomic.Uint32)
	for i, e := range entries {
		if e != 0 {
			cells[i].Store(uint32(e))
		}
	}
	p.packed = ""
	p.open.Store(cells)
	s.open.Push(p)
	return cells
}

func (p *page) close() {
	var entries [pageCells]Entry
	for i, cells := 0, p.open.Load(); i < pageCells; i++ {
		entries[i] = Entry(cells[i].Swap(uint32(taken)))
	}
	p.packed = pack(&entries)
	p.open.Store(nil)
}

// copyTo reads a page without opening it.
func (p *page) copyTo(entries *[pageCells]Entry) {
	p.shelf.Lock()
	defer p.shelf.Unlock()
	cells := p.open.Load()
	if cells == nil {
		unpack(p.packed, entries)
		return
	}
	for i := range cells {
		entries[i] = Entry(cells[i].Load())
	}
}

// pack writes the distinct entries, the commonest first, and then one number for each cell that has
// another than the commonest: which one it has, and how many cells lie between it and the last such.
func pack(entries *[pageCells]Entry) string {
	var distinct []Entry
	var counts []int
	for _, e := range entries {
		i := slices.Index(distinct, e)
		if i < 0 {
			i, distinct, counts = len(distinct), append(distinct, e), append(counts, 0)
		}
		counts[i]++
	}
	commonest := slices.Index(counts, slices.Max(counts))
	distinct[0], distinct[commonest] = distinct[commonest], distinct[0]
	data := binary.AppendUvarint(nil, uint64(len(distinct)))
	for _, e := range distinct {
		data = binary.AppendUvarint(data, uint64(e))
	}
	others, between := distinct[1:], 0
	for _, e := range entries {
		if e == distinct[0] {
			between++
		} else {
			data, between = binary.AppendUvarint(data, uint64(between*len(others)+slices.Index(others, e))), 0
		}
	}
	return string(data)
}

// unpack takes "" for a page that was never used.
func unpack(packed string, entries *[pageCells]Entry) {
	data := []byte(packed)
	next := func() int {
		n, size := binary.Uvarint(data)
		data = data[size:]
		return int(n)
	}
	distinct := make([]Entry, max(next(), 1))
	for i := range distinct {
		distinct[i] = Entry(next())
	}
	for i := range entries {
		entries[i] = distinct[0]
	}
	for others, at := distinct[1:], -1; len(data) > 0; {
		n := next()
		at += 1 + n/len(others)
		entries[at] = others[n%len(others)]
	}
}
