//go:build !linux

package await

import "time"

// alarm does nothing, since Go sleeps by a finer clock on other systems.
type alarm struct{}

func (alarm) set(time.Duration) {}
func (alarm) release()          {}
