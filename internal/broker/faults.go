package broker

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"
)

const shutdownGrace = 15 * time.Second

// onNode runs a call on the node with this number, counted from 1.
func (c *Cluster) onNode(ctx context.Context, verb string, number int, call func(context.Context, *node) error) error {
	if number < 1 || number > len(c.nodes) {
		return fmt.Errorf("%s node %d: the nodes are numbered 1 to %d", verb, number, len(c.nodes))
	}
	if err := c.during(ctx, func(ctx context.Context) error { return call(ctx, c.nodes[number-1]) }); err != nil {
		return fmt.Errorf("%s node %d: %w", verb, number, err)
	}
	return nil
}

// Kill ends a node with SIGKILL, and returns once it is gone.
func (c *Cluster) Kill(number int) error {
	return c.onNode(context.Background(), "kill", number, func(_ context.Context, n *node) error {
		n.kill()
		return nil
	})
}

// Shutdown stops a node in good order, thawing it first. It kills one that
// outlasts shutdownGrace or the context, so the node is down either way.
func (c *Cluster) Shutdown(ctx context.Context, number int) error {
	return c.onNode(ctx, "shut down", number, func(ctx context.Context, n *node) error {
		n.mu.Lock()
		l := n.life
		l.stopping, l.frozen = true, false
		err := errors.Join(l.signal(thawSignal), l.signal(syscall.SIGTERM))
		n.mu.Unlock()
		defer l.kill()
		if err != nil || l.exited() {
			return err
		}
		select {
		case <-l.done:
		case <-time.After(shutdownGrace):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		return nil
	})
}

// Revive starts a node that is down, with its old ports and data, and returns
// once it accepts connections. A node may need its peers in order to boot, so
// revive several at once; one that outlasts the wait is left booting.
func (c *Cluster) Revive(ctx context.Context, number int) error {
	return c.onNode(ctx, "revive", number, func(ctx context.Context, n *node) error {
		ctx, cancel := withBootTimeout(ctx, len(c.nodes))
		defer cancel()
		if now := n.state(); now.stopping {
			select {
			case <-now.done:
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
		// While the node was down, an outgoing connection may have borrowed its port.
		err := n.bringUp(ctx, c)
		for attempt := 1; errors.Is(err, errPortTaken) && attempt < bootAttempts; attempt++ {
			err = n.bringUp(ctx, c)
		}
		if err != nil {
			return err
		}
		return c.settleAlarm(ctx, n)
	})
}

// Freeze suspends a node's VM. Its sockets stay open and go silent.
func (c *Cluster) Freeze(number int) error {
	return c.onNode(context.Background(), "freeze", number, func(_ context.Context, n *node) error {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.life.frozen = true
		defer n.life.awaitStop()
		return n.life.signal(freezeSignal)
	})
}

// Thaw lets a frozen node go on.
func (c *Cluster) Thaw(number int) error {
	return c.onNode(context.Background(), "thaw", number, func(ctx context.Context, n *node) error {
		n.mu.Lock()
		n.life.frozen = false
		err := n.life.signal(thawSignal)
		n.mu.Unlock()
		if err != nil {
			return err
		}
		return c.settleAlarm(ctx, n)
	})
}
