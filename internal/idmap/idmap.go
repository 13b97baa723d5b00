// Package idmap is a map by message id that many goroutines use without sharing one lock.
package idmap

import (
	"iter"
	"sync"
)

const shardBits = 6

// Map is ready to use as its zero value.
type Map[K ~uint64, V any] struct{ shards [1 << shardBits]Shard[K, V] }

// Shard is the part of a Map that one lock guards.
type Shard[K ~uint64, V any] struct {
	sync.Mutex
	Values map[K]V
	_      [48]byte // a cache line each
}

// Lock returns the id's shard, for the caller to unlock.
func (m *Map[K, V]) Lock(id K) *Shard[K, V] {
	part := &m.shards[uint64(id)*0x9e3779b97f4a7c15>>(64-shardBits)] // Fibonacci hashing spreads ids that are in a row
	part.Lock()
	if part.Values == nil {
		part.Values = map[K]V{}
	}
	return part
}

// Put sets a value.
func (m *Map[K, V]) Put(id K, value V) {
	part := m.Lock(id)
	part.Values[id] = value
	part.Unlock()
}

// Get is the zero value for an id that has none.
func (m *Map[K, V]) Get(id K) V {
	part := m.Lock(id)
	defer part.Unlock()
	return part.Values[id]
}

// Take removes a value and returns it.
func (m *Map[K, V]) Take(id K) V {
	part := m.Lock(id)
	defer part.Unlock()
	value := part.Values[id]
	delete(part.Values, id)
	return value
}

// Delete removes a value.
func (m *Map[K, V]) Delete(id K) { m.Take(id) }

// Clear removes all.
func (m *Map[K, V]) Clear() {
	for i := range m.shards {
		m.shards[i].Lock()
		m.shards[i].Values = nil
		m.shards[i].Unlock()
	}
}

// Increment adds one to a count and returns the new count.
func Increment[K ~uint64](m *Map[K, int64], id K) int64 {
	part := m.Lock(id)
	defer part.Unlock()
	part.Values[id]++
	return part.Values[id]
}

// Shards yields the values of each shard in turn, under its lock.
func (m *Map[K, V]) Shards() iter.Seq[map[K]V] {
	return func(yield func(map[K]V) bool) {
		for i := range m.shards {
			m.shards[i].Lock()
			more := yield(m.shards[i].Values)
			m.shards[i].Unlock()
			if !more {
				return
			}
		}
	}
}
