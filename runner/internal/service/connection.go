package service

import (
	"fmt"
	"time"

	"dlxbench/runner/internal/proxy"
)

// connection is an instance as the watcher of each of its connections.
type connection struct{ *instance }

func (in *instance) connected() proxy.Watcher {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.connections++
	return connection{in}
}

func (c connection) Declared(d proxy.Declaration) { c.learner.declared(d) }

func (c connection) Taking(s proxy.Subscription) { c.subscribe(s, 1) }

func (c connection) Left(s proxy.Subscription) { c.subscribe(s, -1) }

func (c connection) subscribe(s proxy.Subscription, change int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.subscribed[s.Queue] = true; !s.Polls {
		c.consumers[s.Queue] += int64(change)
		c.showConsumers(s.Queue)
	}
	if s.Queue != c.Queue {
		return
	}
	if c.taking, c.awaySince = c.taking+change, time.Now(); !c.ready && !s.Polls {
		if c.autoAck = s.AutoAck; s.AutoAck {
			s.Prefetch = 0 // the broker ignores it
		}
		c.totals.Prefetch = &s.Prefetch
	}
	if c.subscriptions == 0 && c.report != nil {
		c.report.TakenUpAgain(c.report.Queue(c.Queue))
	}
	c.ready, c.subscriptions = true, c.subscriptions+change
}

func (c connection) Delivered(m *proxy.Message, queue string, autoAck bool) (proxy.Receipt, proxy.Verdict) {
	return c.delivered(c.instance, m, queue, autoAck)
}

func (c connection) Published(m *proxy.Message, confirmed bool) (proxy.Promise, proxy.Verdict) {
	return c.published(c.instance, m, confirmed)
}

func (c connection) Returned(m *proxy.Message) { c.returned(m) }

func (c connection) Refused(code int, text string) {
	c.troubled(fmt.Errorf("the broker answered it with %d %q", code, text))
}

func (c connection) Closed() {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Of a process that the user runs, only the connections show that it has ended.
	if c.connections--; c.connections == 0 && c.Listen != "" && c.report != nil && !c.hurt() {
		c.died(c.instance, false)
	}
}
