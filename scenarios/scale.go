package scenarios

import (
	"fmt"
	"slices"
	"time"

	"dlxbench/result"
)

// CheckTimeScale refuses what times cannot be divided by.
func CheckTimeScale(scale float64) error {
	if scale >= 1 && scale <= MaxTimeScale {
		return nil
	}
	return fmt.Errorf("--time-scale: %g is out of range; write 1 to %d", scale, MaxTimeScale)
}

// clockTime scales a time that the harness keeps. One above 0 stays so, since 0 means "none".
func (b *builder) clockTime(d time.Duration) time.Duration {
	if b.scale == 1 || d == 0 {
		return d
	}
	return b.noteScaled(d, max(time.Duration(float64(d)/b.scale).Round(time.Microsecond), time.Microsecond))
}

// brokerTime scales a time that the broker keeps in whole milliseconds; from gave it under key.
func (b *builder) brokerTime(d time.Duration, from *origin, key string) time.Duration {
	if b.scale == 1 || d == 0 {
		return d
	}
	scaled := time.Duration(float64(d) / b.scale)
	if scaled < time.Millisecond {
		b.fail(from.at(key), "%s: --time-scale %g takes %s below the broker's 1 ms; use a scale of at most %d", key, b.scale, d, d.Milliseconds())
	}
	return b.noteScaled(d, scaled.Round(time.Millisecond))
}

// mostScaled bounds what a scenario of thousands of different TTLs adds to each run of its result.
const mostScaled = 200

// noteScaled keeps what the user wrote, for reports, and returns played.
func (b *builder) noteScaled(written, played time.Duration) time.Duration {
	if t := (result.ScaledTime{Written: written.Seconds(), Played: played.Seconds()}); len(b.plan.Scaled) < mostScaled && !slices.Contains(b.plan.Scaled, t) {
		b.plan.Scaled = append(b.plan.Scaled, t)
	}
	return played
}

func (b *builder) optionalBrokerTime(m *millis, from *origin, key string) *time.Duration {
	if m == nil {
		return nil
	}
	return new(b.brokerTime(time.Duration(*m), from, key))
}
