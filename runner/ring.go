package runner

// ring is a first-in, first-out queue that allocates only when it grows.
type ring[T any] struct {
	items      []T // a power of two long
	head, size int
}

func (r *ring[T]) push(item T) {
	if r.size == len(r.items) {
		grown := make([]T, max(2*r.size, 4))
		copy(grown[copy(grown, r.items[r.head:]):], r.items[:r.head])
		r.items, r.head = grown, 0
	}
	r.items[(r.head+r.size)&(len(r.items)-1)] = item
	r.size++
}

func (r *ring[T]) first() *T { return &r.items[r.head] }

func (r *ring[T]) at(i int) *T { return &r.items[(r.head+i)&(len(r.items)-1)] }

func (r *ring[T]) pop() T {
	var none T
	item := r.items[r.head]
	r.items[r.head] = none
	r.head, r.size = (r.head+1)&(len(r.items)-1), r.size-1
	return item
}
