package runner

import (
	"hash/fnv"
	"sync/atomic"
	"time"

	"dlxbench/scenarios"
)

// mix is the SplitMix64 finaliser: every input bit moves half of the output bits.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// luck is one message's source of chance. It rests on the seed, the publisher's name and
// the message's number alone, so that every variant meets the same bad messages.
type luck uint64

func groupLuck(seed int64, publisher string) uint64 {
	name := fnv.New64a()
	_, _ = name.Write([]byte(publisher))
	return mix(mix(uint64(seed)) ^ name.Sum64())
}

func messageLuck(group uint64, number int64) luck { return luck(mix(group + mix(uint64(number)))) }

// draw is the message's nth number in [0, 1). Draw 0 decides its kind, draw n its nth
// attempt, and draw -n the jitter after that attempt.
func (l luck) draw(n int64) float64 {
	return float64(mix(uint64(l)+mix(uint64(n)))>>11) / (1 << 53)
}

func (l luck) poison(fail *scenarios.Fail) bool { return l.draw(0) < fail.Poison }

func (l luck) fails(fail *scenarios.Fail, attempt int64) bool {
	kind := l.draw(0)
	return kind < fail.Poison ||
		kind < fail.Poison+fail.Transient && attempt <= int64(fail.Times) ||
		fail.Random > 0 && l.draw(attempt) < fail.Random
}

// dependencyBurst is how far ahead of its rate a dependency lets calls run.
const dependencyBurst = 100 * time.Millisecond

// dependency admits calls at a fixed rate (the generic cell rate algorithm).
type dependency struct {
	interval time.Duration // 0 admits all
	booked   atomic.Int64  // the time up to which its capacity is used
}

func (d *dependency) admits(now time.Duration) bool {
	for d.interval > 0 {
		booked := d.booked.Load()
		if time.Duration(booked) > now+dependencyBurst {
			return false
		}
		if d.booked.CompareAndSwap(booked, int64(max(time.Duration(booked), now)+d.interval)) {
			break
		}
	}
	return true
}
