package runner

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	dialTimeout  = 5 * time.Second
	closeTimeout = time.Second
	firstBackoff = 50 * time.Millisecond
	maxBackoff   = time.Second
)

// link is one connection with its main channel.
type link struct {
	*amqp.Channel
	connection *amqp.Connection
	wire       *wire
	closed     chan *amqp.Error
	release    func() bool
}

// dialer spreads connections over the endpoints, and tries the next when one fails.
type dialer struct {
	endpoints     []Endpoint
	runID         string
	turn          *atomic.Uint32
	blocked       *blockedClock
	admit         func(net.Conn) (net.Conn, error) // puts a socket under faults; nil where none can reach
	timesArrivals bool
	unbatched     bool
}

func newDialer(endpoints []Endpoint, runID string) *dialer {
	return &dialer{endpoints: endpoints, runID: runID, turn: new(atomic.Uint32), blocked: new(blockedClock)}
}

// dial connects under a name that an operator will recognise. The end of ctx cuts the
// connection, and with it any call that is blocked on the broker.
func (d *dialer) dial(ctx context.Context, purpose string) (l *link, err error) {
	first := int(d.turn.Add(1) - 1)
	for i := range d.endpoints {
		endpoint := d.endpoints[(first+i)%len(d.endpoints)]
		if l, err = d.connect(ctx, endpoint, "dlxbench "+d.runID+" "+purpose); err == nil {
			return l, nil
		}
		err = fmt.Errorf("%s: %w", endpoint, explainDial(err))
	}
	return nil, err
}

func (d *dialer) connect(ctx context.Context, endpoint Endpoint, name string) (*link, error) {
	handshake, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	raw, err := new(net.Dialer).DialContext(handshake, "tcp", endpoint.address)
	if err == nil && d.admit != nil {
		raw, err = d.admit(raw)
	}
	if err != nil {
		return nil, err
	}
	conn := raw
	if endpoint.tls != nil {
		secured := tls.Client(raw, endpoint.tls)
		if err := secured.HandshakeContext(handshake); err != nil {
			_ = raw.Close()
			return nil, err
		}
		conn = secured
	}
	l := &link{wire: newWire(conn, raw)}
	if l.wire.unbatched = d.unbatched; d.timesArrivals {
		l.wire.arrivals = new(arrivals)
	}
	disarm := context.AfterFunc(handshake, l.cut)
	config := endpoint.config()
	config.Properties = amqp.Table{"product": "dlxbench", "connection_name": name}
	if l.connection, err = amqp.Open(l.wire, config); err == nil {
		err = l.reopen()
	}
	if !disarm() {
		err = handshake.Err()
	}
	if err != nil {
		l.cut()
		return nil, err
	}
	l.release = context.AfterFunc(ctx, l.cut)
	return l, nil
}

// reopen replaces the main channel, which any refusal by the broker closes.
func (l *link) reopen() error {
	channel, err := l.connection.Channel()
	if err != nil {
		return err
	}
	l.Channel, l.closed = channel, channel.NotifyClose(make(chan *amqp.Error, 1))
	return nil
}

// cut drops the connection as a crash does.
func (l *link) cut() { _ = l.wire.Close() }

// within makes calls to the broker, and cuts the connection if they take longer than limit.
func (l *link) within(limit time.Duration, calls func() error) error {
	watchdog := time.AfterFunc(limit, l.cut)
	defer watchdog.Stop()
	return calls()
}

// close says goodbye if the broker answers in time. The broker has then acted on all that was sent.
func (l *link) close() {
	_ = l.within(closeTimeout, func() error { return errors.Join(l.wire.flush(), l.connection.Close()) })
	l.cut()
	l.release()
}

// cause is the broker's reason for closing the channel if it gave one, else err.
func (l *link) cause(err error) error {
	select {
	case reason := <-l.closed:
		if reason != nil {
			return reason
		}
	default:
	}
	return err
}
