// Package client has the run's own clients: publishers, imitated consumers, replays, the sink, the
// poller and the census. They act on the broker, and report what they see to the observer.
package client

import (
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/namespace"
	"dlxbench/runner/internal/observe"

	amqp "github.com/rabbitmq/amqp091-go"
)

// mode is what consumers do with a delivery.
type mode int32

const (
	working  mode = iota
	frozen        // they keep it, while the last confirms and depths come in
	counting      // they hand it to the census
)

// control is what all clients share.
type control struct {
	*observe.Observer
	names     namespace.Names
	specs     []namespace.QueueSpec // by the index of each queue
	exchanges map[string]string     // the broker's names
	dialer    *link.Dialer
	admit     map[string]func(net.Conn) (net.Conn, error) // by group, where a fault can reach its sockets

	currentMode                                  atomic.Int32
	StopSending, stopWorking, stopPolling, leave chan struct{}
	PublisherDone, finalDepths                   chan struct{}
	Sending, republishing, replaying, PollRounds atomic.Int64
	LastContact, LastConfirm                     atomic.Int64
	reconnected                                  atomic.Bool
}

func (c *control) mode() mode { return mode(c.currentMode.Load()) }

// dialerOf is for a publisher or consumer group.
func (c *control) dialerOf(group string) *link.Dialer {
	d := *c.dialer
	d.Admit = c.admit[group]
	return &d
}

func (c *control) returnedRepublish(r *amqp.Return) {
	if m, ok := ledger.ReadMarker(r.Body); ok {
		c.RepublishReturned(m)
	}
}

func milliseconds(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }
