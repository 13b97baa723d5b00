package scenarios

import (
	"fmt"
	"time"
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
	return max(time.Duration(float64(d)/b.scale).Round(time.Microsecond), time.Microsecond)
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
	return scaled.Round(time.Millisecond)
}

func (b *builder) optionalBrokerTime(m *millis, from *origin, key string) *time.Duration {
	if m == nil {
		return nil
	}
	return new(b.brokerTime(time.Duration(*m), from, key))
}
