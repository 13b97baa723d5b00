// Package client has the run's own clients: publishers, imitated consumers, replays, the sink, the
// poller and the census. They act on the broker, and report what they see to the observer.
package client

import (
	"strconv"
	"sync/atomic"
	"time"

	"dlxbench/runner/internal/envelope"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/namespace"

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
	envelope.Reader
	specs    []namespace.QueueSpec // by the index of each queue
	dialer   *link.Dialer
	dialerOf func(group string) *link.Dialer

	currentMode                                  atomic.Int32
	StopSending, stopWorking, stopPolling, leave chan struct{}
	PublisherDone, finalDepths                   chan struct{}
	Sending, republishing, replaying, PollRounds atomic.Int64
	LastContact, LastConfirm                     atomic.Int64
	reconnected                                  atomic.Bool
}

func (c *control) mode() mode { return mode(c.currentMode.Load()) }

func (c *control) markerOf(r *amqp.Return) (ledger.Marker, bool) {
	headers, body := link.Content(r.Headers, r.Body)
	return c.Marker(headers, nil, body)
}

func (c *control) returnedRepublish(r *amqp.Return) {
	if m, ok := c.markerOf(r); ok {
		c.RepublishReturned(m)
	}
}

func milliseconds(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }
