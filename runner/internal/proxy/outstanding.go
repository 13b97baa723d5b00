package proxy

import (
	"sort"

	"dlxbench/runner/internal/fifo"
)

// outstanding holds what awaits an ack, under tags that rise. Acks come in any order.
type outstanding[T any] struct {
	ring  fifo.Ring[tagged[T]]
	holes int
	last  uint64
}

type tagged[T any] struct {
	tag   uint64
	item  T
	taken bool
}

func (o *outstanding[T]) add(tag uint64, item T) {
	o.ring.Push(tagged[T]{tag: tag, item: item})
	o.last = tag
}

func (o *outstanding[T]) find(tag uint64) *tagged[T] {
	i := sort.Search(o.ring.Size, func(i int) bool { return o.ring.At(i).tag >= tag })
	if i == o.ring.Size || o.ring.At(i).tag != tag || o.ring.At(i).taken {
		return nil
	}
	return o.ring.At(i)
}

// take removes what an ack covers, and appends it to into. A multiple ack of tag 0 covers all.
func (o *outstanding[T]) take(into []T, tag uint64, multiple bool) []T {
	if multiple {
		for o.ring.Size > 0 && (tag == 0 || o.ring.First().tag <= tag) {
			if entry := o.ring.Pop(); entry.taken {
				o.holes--
			} else {
				into = append(into, entry.item)
			}
		}
	} else if entry := o.find(tag); entry != nil {
		into = append(into, entry.item)
		*entry = tagged[T]{tag: tag, taken: true}
		o.holes++
	}
	if 2*o.holes > o.ring.Size {
		o.compact()
	}
	return into
}

func (o *outstanding[T]) takeAll() []T { return o.take(nil, 0, true) }

// compact closes the holes, which one delivery that is held for long would otherwise keep for ever.
func (o *outstanding[T]) compact() {
	for range o.ring.Size {
		if entry := o.ring.Pop(); !entry.taken {
			o.ring.Push(entry)
		}
	}
	o.holes = 0
}
