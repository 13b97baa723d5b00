package broker

import (
	"context"
	"fmt"
)

const (
	raiseAlarm = "vm_memory_monitor:set_vm_memory_high_watermark(0)"
	// The application's setting keeps the watermark that the node booted with.
	clearAlarm = `{ok, Own} = application:get_env(rabbit, vm_memory_high_watermark),
vm_memory_monitor:set_vm_memory_high_watermark(Own)`
)

// SetMemoryAlarm raises or clears a node's memory alarm, which blocks publishers
// on every node. A frozen or booting node gets the change from Thaw or Revive.
// A node that is down has no alarm, and comes back with none.
func (c *Cluster) SetMemoryAlarm(ctx context.Context, number int, on bool) error {
	return c.onNode(ctx, "set the memory alarm of", number, func(ctx context.Context, n *node) error {
		n.mu.Lock()
		n.life.alarmWanted, n.life.alarmOwed = on, true
		n.mu.Unlock()
		return c.settleAlarm(ctx, n)
	})
}

// settleAlarm tells a node the last state that was asked for, if it can listen.
func (c *Cluster) settleAlarm(ctx context.Context, n *node) error {
	if !n.state().alarmOwed || !n.answers(ctx) {
		return nil
	}
	select {
	case n.alarmTurn <- struct{}{}:
		defer func() { <-n.alarmTurn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	before := n.state()
	if !before.alarmOwed || !n.answers(ctx) {
		return nil
	}
	change := clearAlarm
	if before.alarmWanted {
		change = raiseAlarm
	}
	answer, err := c.evaluate(ctx, n, change)
	if err == nil && answer != "ok" {
		err = fmt.Errorf("%s answered %q", n.name, answer)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	l := n.life
	if l.process != before.process || l.exited() || l.frozen || l.stopping {
		return nil // another fault overtook this one
	}
	l.alarmOwed = err != nil || l.alarmWanted != before.alarmWanted
	return err
}
