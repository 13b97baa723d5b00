// Package link is the AMQP connection: dialling, the socket beneath it, confirms, and the broker's refusals in plain words.
// It knows nothing of scenarios.
package link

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

// Link is one connection with its main channel.
type Link struct {
	*amqp.Channel
	Connection *amqp.Connection
	Wire       *wire
	Closed     chan *amqp.Error
	release    func() bool
}

// Dialer spreads connections over the endpoints, and tries the next when one fails.
type Dialer struct {
	Endpoints     []Endpoint
	RunID         string
	turn          *atomic.Uint32
	Blocked       *blockedClock
	Admit         func(net.Conn) (net.Conn, error) // puts a socket under faults; nil where none can reach
	TimesArrivals bool
	KeepOfBody    int // the bytes of each body that are wanted, on a connection with one channel; 0 for all
	Unbatched     bool
}

// NewDialer names its connections after the run.
func NewDialer(endpoints []Endpoint, runID string) *Dialer {
	return &Dialer{Endpoints: endpoints, RunID: runID, turn: new(atomic.Uint32), Blocked: new(blockedClock)}
}

// Dial connects under a name that an operator will recognise. The end of ctx cuts the
// connection, and with it any call that is blocked on the broker.
func (d *Dialer) Dial(ctx context.Context, purpose string) (l *Link, err error) {
	err = d.inTurn(ctx, func(handshake context.Context, endpoint Endpoint) (err error) {
		l, err = d.connect(ctx, handshake, endpoint, "dlxbench "+d.RunID+" "+purpose)
		return err
	})
	return l, err
}

// Socket connects and sends nothing, for a caller that speaks AMQP itself. It comes with the SASL
// mechanism and response that log in, and the vhost to open. The end of ctx does not close it.
func (d *Dialer) Socket(ctx context.Context) (conn net.Conn, mechanism, response, vhost string, err error) {
	err = d.inTurn(ctx, func(handshake context.Context, endpoint Endpoint) (err error) {
		if conn, _, err = d.open(handshake, endpoint); err == nil {
			config := endpoint.config()
			mechanism, response, vhost = config.SASL[0].Mechanism(), config.SASL[0].Response(), config.Vhost
		}
		return err
	})
	return conn, mechanism, response, vhost, err
}

// inTurn gives each endpoint the time for a handshake, until one succeeds.
func (d *Dialer) inTurn(ctx context.Context, try func(handshake context.Context, endpoint Endpoint) error) (err error) {
	first := int(d.turn.Add(1) - 1)
	for i := range d.Endpoints {
		endpoint := d.Endpoints[(first+i)%len(d.Endpoints)]
		handshake, cancel := context.WithTimeout(ctx, dialTimeout)
		err = try(handshake, endpoint)
		if cancel(); err == nil {
			return nil
		}
		err = fmt.Errorf("%s: %w", endpoint, explainDial(err))
	}
	return err
}

// open returns the socket to speak on, and the one beneath its TLS.
func (d *Dialer) open(handshake context.Context, endpoint Endpoint) (conn, raw net.Conn, err error) {
	raw, err = new(net.Dialer).DialContext(handshake, "tcp", endpoint.address)
	if err == nil && d.Admit != nil {
		raw, err = d.Admit(raw)
	}
	if err != nil {
		return nil, nil, err
	}
	if endpoint.tls == nil {
		return raw, raw, nil
	}
	secured := tls.Client(raw, endpoint.tls)
	if err := secured.HandshakeContext(handshake); err != nil {
		_ = raw.Close()
		return nil, nil, err
	}
	return secured, raw, nil
}

func (d *Dialer) connect(ctx, handshake context.Context, endpoint Endpoint, name string) (*Link, error) {
	conn, raw, err := d.open(handshake, endpoint)
	if err != nil {
		return nil, err
	}
	l := &Link{Wire: newWire(conn, raw)}
	if l.Wire.Unbatched = d.Unbatched; d.TimesArrivals {
		l.Wire.Arrivals = new(arrivals)
	}
	if d.KeepOfBody > 0 {
		l.Wire.in.short = &shortener{keep: d.KeepOfBody}
	}
	disarm := context.AfterFunc(handshake, l.Cut)
	config := endpoint.config()
	config.Properties = amqp.Table{"product": "dlxbench", "connection_name": name}
	if l.Connection, err = amqp.Open(l.Wire, config); err == nil {
		err = l.Reopen()
	}
	if !disarm() {
		err = handshake.Err()
	}
	if err != nil {
		l.Cut()
		return nil, err
	}
	l.release = context.AfterFunc(ctx, l.Cut)
	return l, nil
}

// Reopen replaces the main channel, which any refusal by the broker closes.
func (l *Link) Reopen() error {
	channel, err := l.Connection.Channel()
	if err != nil {
		return err
	}
	l.Channel, l.Closed = channel, channel.NotifyClose(make(chan *amqp.Error, 1))
	return nil
}

// BrokerVersion is as the broker gives it.
func (l *Link) BrokerVersion() string {
	version, _ := l.Connection.Properties["version"].(string)
	return version
}

// Cut drops the connection as a crash does.
func (l *Link) Cut() { _ = l.Wire.Close() }

// Within makes calls to the broker, and cuts the connection if they take longer than limit.
func (l *Link) Within(limit time.Duration, calls func() error) error {
	watchdog := time.AfterFunc(limit, l.Cut)
	defer watchdog.Stop()
	return calls()
}

// Close says goodbye if the broker answers in time. The broker has then acted on all that was sent.
func (l *Link) Close() {
	_ = l.Within(closeTimeout, func() error { return errors.Join(l.Wire.Flush(), l.Connection.Close()) })
	l.Cut()
	l.release()
}

// Cause is the broker's reason for closing the channel if it gave one, else err.
func (l *Link) Cause(err error) error {
	select {
	case reason := <-l.Closed:
		if reason != nil {
			return reason
		}
	default:
	}
	return err
}
