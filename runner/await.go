// Package await has the small ways in which goroutines wait for one another.
package runner

import (
	"context"
	"math"
	"time"
)

// never is a time that no run reaches.
const never = time.Duration(math.MaxInt64)

// sleep waits for d, and returns false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// signal wakes the receiver of a channel of capacity one, without waiting.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// isClosed does not wait.
func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
