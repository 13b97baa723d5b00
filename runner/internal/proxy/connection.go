package proxy

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const (
	handshakeTime = 10 * time.Second
	// linger is how long a peer has to read the last frames and close its end.
	linger = 3 * time.Second
)

// connection is one of the service's, with the one to the broker that it has led to.
type connection struct {
	config         *Config
	client, broker *peer
	done           chan struct{}

	ctx     context.Context // ends when the sockets are to be closed at once
	drop    context.CancelFunc
	late    atomic.Bool // the handshake has run out of time
	workers sync.WaitGroup

	mu sync.Mutex // never held during a read or a write
	*conversation
	stopped   bool // nothing more is followed or forwarded
	answering bool // a goroutine answers update-secrets
}

// serve returns when the connection has ended and its watcher has heard so.
func (c *connection) serve() {
	defer close(c.done)
	c.closeWhenDropped(c.client)
	frameLimit, err := c.open()
	if err == nil {
		watcher := c.config.Watch()
		c.mu.Lock()
		c.conversation = newConversation(watcher, c.config.TokenPrefix)
		c.mu.Unlock()
		defer c.watcher.Closed()
		var pumps sync.WaitGroup
		pumps.Go(func() { c.pump(c.client, c.broker, newFlow(true, frameLimit)) })
		// RabbitMQ does not split a content header, however large, so its frames are for the client to judge.
		c.pump(c.broker, c.client, newFlow(false, maxMessage))
		pumps.Wait()
	} else {
		if !errors.Is(err, errClientLeft) && (c.ctx.Err() == nil || c.late.Load()) {
			c.config.Trouble(err)
		}
		if c.broker != nil {
			c.broker.close()
		}
		c.hangUp(c.client)
		c.client.drain(handshakeFrameLimit)
	}
	c.drop()
	c.workers.Wait()
}

func (c *connection) open() (frameLimit int, err error) {
	deadline := time.AfterFunc(handshakeTime, func() {
		c.late.Store(true)
		c.drop()
	})
	defer deadline.Stop()
	conn, login, err := c.config.Dial(c.ctx)
	if err != nil {
		return 0, fmt.Errorf("the proxy cannot reach the broker: %w", err)
	}
	c.broker = newPeer("the broker", conn)
	c.closeWhenDropped(c.broker)
	return c.handshake(login)
}

func (c *connection) closeWhenDropped(p *peer) {
	c.workers.Go(func() {
		<-c.ctx.Done()
		p.close()
	})
}

func (c *connection) dropSoon() {
	c.workers.Go(func() {
		select {
		case <-c.ctx.Done():
		case <-time.After(linger):
			c.drop()
		}
	})
}

// hangUp tells a peer that nothing more will come, and gives it time to read what has.
// The broker gets a connection.close: at a socket's end it discards what its channels have not yet
// handled, so an ack that the watcher has heard could be undone.
func (c *connection) hangUp(p *peer) {
	if c.dropSoon(); p == c.client {
		p.closeWrite()
		return
	}
	c.mu.Lock()
	told := c.closeUnanswered
	c.mu.Unlock()
	// A second close would be answered at once, before the channels have finished.
	if !told {
		_ = p.send(closeFrame(replySuccess, "dlxbench proxy: the service has gone"))
	}
}

// refuse tells the client of a violation by either peer, and returns it in words.
func (c *connection) refuse(from *peer, err error) error {
	code, err := uint16(frameError), fmt.Errorf("%s sent %w", from.name, err)
	if v, is := errors.AsType[*violation](err); is {
		code = v.code
	}
	_ = c.client.send(closeFrame(code, "dlxbench proxy: "+err.Error()))
	return err
}

// pump forwards one direction, with one write for each read, until that direction ends.
func (c *connection) pump(from, to *peer, fl *flow) {
	var senseless error
	for {
		var open, cut bool
		if open, cut, senseless = c.followUnread(from, fl); !open {
			from.drain(fl.frameLimit) // the other direction has ended the connection
			break
		}
		if cut || senseless != nil {
			c.dropSoon()
		}
		err := to.send(fl.out)
		if fl.out = emptied(fl.out); cut || senseless != nil {
			break
		}
		if err != nil {
			// What that peer sent before it went is still to be forwarded, by the other pump.
			c.dropSoon()
			from.drain(fl.frameLimit)
			break
		}
		if from.fill() != nil {
			break
		}
	}
	// Before the broker can know, so that a delivery is abandoned before it is delivered again.
	c.mu.Lock()
	c.stopped = true
	c.endChannels()
	c.mu.Unlock()
	if senseless != nil {
		c.config.Trouble(c.refuse(from, senseless))
	}
	if senseless != nil && from == c.client {
		c.hangUp(from)
		c.hangUp(to)
		from.drain(fl.frameLimit)
	} else {
		c.hangUp(to)
	}
	from.close()
}

func (c *connection) followUnread(from *peer, fl *flow) (open, cut bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped || c.ctx.Err() != nil {
		return false, false, nil
	}
	used, cut, err := c.follow(fl, from.unread)
	from.unread, c.stopped = from.unread[used:], cut || err != nil
	if c.newSecrets > 0 && !c.answering {
		c.answering = true
		c.workers.Go(c.answerSecrets)
	}
	return true, cut, err
}

// answerSecrets runs apart from the pump, which a client that does not read would otherwise stop.
func (c *connection) answerSecrets() {
	for more := true; more; {
		_ = c.client.send(appendMethod(nil, 0, updateSecretOk, nil))
		c.mu.Lock()
		c.newSecrets--
		more = c.newSecrets > 0
		c.answering = more
		c.mu.Unlock()
	}
}
