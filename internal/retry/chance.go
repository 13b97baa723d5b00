// Package retry is the one model of a consumer: which attempts fail, what its counter reads and which
// step it takes. The runner plays it on a broker, and the linter on paper.
package retry

import (
	"hash/fnv"
	"math"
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

// Seed decides all that is random about one publisher group's messages.
type Seed uint64

// SeedOf rests on the scenario's seed and the group's name alone, so that every variant meets the same bad messages.
func SeedOf(seed int64, publisher string) Seed {
	name := fnv.New64a()
	_, _ = name.Write([]byte(publisher))
	return Seed(mix(mix(uint64(seed)) ^ name.Sum64()))
}

// Draws are one message's random numbers. Draw 0 decides its kind, draw n its nth attempt,
// and draw -n the jitter after that attempt. The lowest draw decides if it is malformed, and the nth above that its nth work.
type Draws struct {
	seed      uint64
	Malformed bool // it is poison for every consumer
}

// Draws gives those of the message with this number.
func (s Seed) Draws(number int64) Draws { return Draws{seed: mix(uint64(s) + mix(uint64(number)))} }

// WithMalformed makes this share of messages malformed, whatever else they are.
func (d Draws) WithMalformed(share float64) Draws {
	d.Malformed = share > 0 && d.draw(math.MinInt64) < share
	return d
}

func (d Draws) draw(n int64) float64 { return float64(mix(d.seed+mix(uint64(n)))>>11) / (1 << 53) }

// Poison tells whether the message is among this share of poison.
func (d Draws) Poison(share float64) bool { return d.Malformed || d.draw(0) < share }

// Fails tells whether an attempt, counted from 1, fails.
func (d Draws) Fails(fail *scenarios.Fail, attempt int64) bool {
	kind := d.draw(0)
	return d.Malformed || kind < fail.Poison ||
		kind < fail.Poison+fail.Transient && attempt <= int64(fail.Times) ||
		fail.Random > 0 && d.draw(attempt) < fail.Random
}

// Work is how long an attempt, counted from 1, takes.
func (d Draws) Work(spread scenarios.Spread, attempt int64) time.Duration {
	return spread.Quantile(d.draw(math.MinInt64 + attempt))
}

// Expiration is the step's, less its jitter.
func (d Draws) Expiration(step *scenarios.Step, attempt int64) time.Duration {
	return time.Duration(float64(*step.Expiration) * (1 - step.Jitter*d.draw(-attempt))).Round(time.Millisecond)
}
