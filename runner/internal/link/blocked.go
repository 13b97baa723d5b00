package link

import (
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// blockedClock runs while the broker blocks any of the run's connections.
type blockedClock struct {
	mu          sync.Mutex
	connections int
	since       time.Time
	total       time.Duration
	reason      string // of the latest alarm
}

// follow reads one connection's notices until it closes.
func (c *blockedClock) follow(notices <-chan amqp.Blocking) {
	blocked := false
	for notice := range notices {
		if notice.Active != blocked {
			blocked = notice.Active
			c.change(blocked, notice.Reason)
		}
	}
	if blocked {
		c.change(false, "")
	}
}

func (c *blockedClock) change(blocked bool, reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.connections > 0 {
		c.total += time.Since(c.since)
	}
	if c.since = time.Now(); blocked {
		c.connections, c.reason = c.connections+1, reason
	} else {
		c.connections--
	}
}

func (c *blockedClock) Read() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.connections > 0 {
		return c.total + time.Since(c.since)
	}
	return c.total
}

func (c *blockedClock) LastReason() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.reason
}
