// Package fifo is a first-in, first-out queue for the hot path.
package fifo

// Ring is a first-in, first-out queue that allocates only when it grows.
type Ring[T any] struct {
	items      []T // a power of two long
	head, Size int
}

// Push adds at the end.
func (r *Ring[T]) Push(item T) {
	if r.Size == len(r.items) {
		grown := make([]T, max(2*r.Size, 4))
		copy(grown[copy(grown, r.items[r.head:]):], r.items[:r.head])
		r.items, r.head = grown, 0
	}
	r.items[(r.head+r.Size)&(len(r.items)-1)] = item
	r.Size++
}

// First is the oldest.
func (r *Ring[T]) First() *T { return &r.items[r.head] }

// At counts from the oldest.
func (r *Ring[T]) At(i int) *T { return &r.items[(r.head+i)&(len(r.items)-1)] }

// Pop takes the oldest.
func (r *Ring[T]) Pop() T {
	var none T
	item := r.items[r.head]
	r.items[r.head] = none
	r.head, r.Size = (r.head+1)&(len(r.items)-1), r.Size-1
	return item
}
