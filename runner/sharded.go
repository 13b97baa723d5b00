package runner

import "sync"

const shardBits = 6

// sharded is a map by message that many goroutines use without sharing one lock.
// The zero value is ready to use.
type sharded[V any] struct {
	shards [1 << shardBits]shard[V]
}

type shard[V any] struct {
	sync.Mutex
	values map[messageID]V
	_      [48]byte // a cache line each
}

func (s *sharded[V]) lock(id messageID) *shard[V] {
	part := &s.shards[mix(uint64(id))>>(64-shardBits)]
	part.Lock()
	if part.values == nil {
		part.values = map[messageID]V{}
	}
	return part
}

func (s *sharded[V]) put(id messageID, value V) {
	part := s.lock(id)
	part.values[id] = value
	part.Unlock()
}

func (s *sharded[V]) get(id messageID) V {
	part := s.lock(id)
	defer part.Unlock()
	return part.values[id]
}

func (s *sharded[V]) take(id messageID) (V, bool) {
	part := s.lock(id)
	defer part.Unlock()
	value, found := part.values[id]
	delete(part.values, id)
	return value, found
}

func (s *sharded[V]) clear() {
	for i := range s.shards {
		s.shards[i].Lock()
		s.shards[i].values = nil
		s.shards[i].Unlock()
	}
}

// increment adds one to a message's count and returns the new count.
func increment(s *sharded[int64], id messageID) int64 {
	part := s.lock(id)
	defer part.Unlock()
	part.values[id]++
	return part.values[id]
}
