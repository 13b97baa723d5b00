// Package client has the run's own clients: publishers, imitated consumers, replays, the sink, the
// poller and the census. They act on the broker, and report what they see to the observer.
package runner

import (
	"net"
	"strconv"
	"sync/atomic"
	"time"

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
	*observer
	names     namespace
	specs     []queueSpec       // by the index of each queue
	exchanges map[string]string // the broker's names
	dialer    *dialer
	admit     map[string]func(net.Conn) (net.Conn, error) // by group, where a fault can reach its sockets

	currentMode                                  atomic.Int32
	stopSending, stopWorking, stopPolling, leave chan struct{}
	publisherDone, finalDepths                   chan struct{}
	sending, republishing, replaying, pollRounds atomic.Int64
	lastContact, lastConfirm                     atomic.Int64
	reconnected                                  atomic.Bool
}

func (c *control) mode() mode { return mode(c.currentMode.Load()) }

// dialerOf is for a publisher or consumer group.
func (c *control) dialerOf(group string) *dialer {
	d := *c.dialer
	d.admit = c.admit[group]
	return &d
}

func (c *control) returnedRepublish(r *amqp.Return) {
	if m, ok := readMarker(r.Body); ok {
		c.republishReturned(m)
	}
}

func milliseconds(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }
