// Package await has the small ways in which goroutines wait for one another.
package await

import (
	"context"
	"math"
	"time"
)

// Never is a time that no run reaches.
const Never = time.Duration(math.MaxInt64)

// Sleep waits for d, and returns false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// Signal wakes the receiver of a channel of capacity one, without waiting.
func Signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// IsClosed does not wait.
func IsClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
