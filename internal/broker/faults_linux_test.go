package broker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

func TestClusterSizeOutOfRangeIsRefused(t *testing.T) {
	for _, nodes := range []int{-1, 8} {
		if _, err := Start(t.Context(), Options{Nodes: nodes}); err == nil || !strings.Contains(err.Error(), "ask for 1 to 7") {
			t.Errorf("%d nodes: %v", nodes, err)
		}
	}
}

func channelTo(t *testing.T, c *Cluster, node int) *amqp.Channel {
	t.Helper()
	conn, err := amqp.Dial(c.URLs()[node-1])
	must(t, err)
	t.Cleanup(func() { _ = conn.CloseDeadline(time.Now().Add(time.Second)) })
	ch, err := conn.Channel()
	must(t, err)
	return ch
}

func awaitValue(t *testing.T, c *Cluster, node int, expression, want string) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		got, err := c.evaluate(t.Context(), c.nodes[node-1], expression)
		if got == want {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("node %d: %s = %q, %v; want %s", node, expression, got, err, want)
		}
	}
}

// The steps share one cluster, and each starts from the state that the last left.
func TestClusterUnderFaults(t *testing.T) {
	skipIfShort(t)
	const (
		queue     = `ordérs "1">>.`
		alarms    = "length(rabbit_alarm:get_alarms())"
		watermark = "vm_memory_monitor:get_vm_memory_high_watermark()"
	)
	ctx, opts := t.Context(), testOptions()
	opts.Nodes = 3
	temp := privateTemp(t)
	c, err := Start(ctx, opts)
	must(t, err)
	defer func() { must(t, c.Stop()) }()
	step := func(name string, run func(*testing.T)) {
		if !t.Run(name, run) {
			t.FailNow()
		}
	}

	step("a quorum queue is on every node and led where it was declared", func(t *testing.T) {
		ch := channelTo(t, c, 2)
		_, err := ch.QueueDeclare(queue, true, false, false, false, amqp.Table{"x-queue-type": "quorum"})
		must(t, err)
		must(t, ch.Confirm(false))
		confirm, err := ch.PublishWithDeferredConfirm("", queue, true, false, amqp.Publishing{Body: []byte("kept")})
		must(t, err)
		if !confirm.Wait() {
			t.Fatal("the publish was refused")
		}
		awaitValue(t, c, 1, "[Q] = rabbit_amqqueue:list(), {ok, M, _} = ra:members(amqqueue:get_pid(Q)), length(M)", "3")
		if leader, err := c.Leader(ctx, queue); leader != 2 {
			t.Errorf("leader = %d, %v; want 2", leader, err)
		}
	})
	step("what has no leader or no node is refused", func(t *testing.T) {
		_, err := channelTo(t, c, 1).QueueDeclare("classic", true, false, false, false, nil)
		must(t, err)
		for name, want := range map[string]error{"classic": errNotQuorum, "absent": errNoQueue} {
			if _, err := c.Leader(ctx, name); !errors.Is(err, want) {
				t.Errorf("Leader(%s): %v", name, err)
			}
		}
		for _, node := range []int{0, 4} {
			if err := c.Kill(node); err == nil || !strings.Contains(err.Error(), "1 to 3") {
				t.Errorf("Kill(%d): %v", node, err)
			}
		}
	})
	step("an alarm reaches other nodes, and one cleared while frozen ends at the thaw", func(t *testing.T) {
		own, err := c.evaluate(ctx, c.nodes[2], watermark)
		must(t, err)
		start := time.Now()
		must(t, c.SetMemoryAlarm(ctx, 3, true))
		t.Log("raised in", time.Since(start))
		must(t, c.SetMemoryAlarm(ctx, 3, true))
		awaitValue(t, c, 1, alarms, "1")
		must(t, errors.Join(c.Freeze(3), c.Freeze(3), c.SetMemoryAlarm(ctx, 3, false), c.Revive(ctx, 3)))
		if c.nodes[2].serves(ctx) {
			t.Error("a frozen node completed a handshake")
		}
		must(t, errors.Join(c.Thaw(3), c.Thaw(3)))
		awaitValue(t, c, 1, alarms, "0")
		awaitValue(t, c, 3, watermark, own)
	})
	step("a killed leader is replaced, and pointless calls on it are harmless", func(t *testing.T) {
		must(t, errors.Join(c.SetMemoryAlarm(ctx, 2, true), c.Freeze(2), c.Kill(2)))
		must(t, errors.Join(c.Kill(2), c.Thaw(2), c.Freeze(2), c.Shutdown(ctx, 2), c.SetMemoryAlarm(ctx, 2, false)))
		if leader, err := c.Leader(ctx, queue); leader != 1 && leader != 3 {
			t.Errorf("leader = %d, %v; want 1 or 3", leader, err)
		}
	})
	step("a frozen node shuts down in order, and Ctl moves on", func(t *testing.T) {
		must(t, errors.Join(c.Freeze(1), c.Shutdown(ctx, 1)))
		if err := c.nodes[0].state().err; err != nil {
			t.Errorf("node 1 ended with %v", err)
		}
		if out, err := c.Ctl(ctx, "eval", "node()."); out != "rabbit3@localhost\n" {
			t.Errorf("Ctl reached %q, %v", out, err)
		}
	})
	step("all nodes are revived at once with their data and no alarm", func(t *testing.T) {
		must(t, c.Kill(3))
		var revivals sync.WaitGroup
		for _, node := range []int{1, 2, 3, 1, 2, 3} {
			revivals.Go(func() {
				if err := c.Revive(ctx, node); err != nil {
					t.Error(err)
				}
			})
		}
		revivals.Wait()
		awaitValue(t, c, 2, fmt.Sprintf("{%s, length(rabbit_nodes:all_running())}", alarms), "{0, 3}")
		must(t, c.SetMemoryAlarm(ctx, 2, false))
		_, err := c.Leader(ctx, queue)
		must(t, err)
		if got, _, err := channelTo(t, c, 2).Get(queue, true); string(got.Body) != "kept" {
			t.Errorf("got %q, %v", got.Body, err)
		}
	})
	step("Stop ends a frozen node and a revival", func(t *testing.T) {
		must(t, errors.Join(c.Freeze(1), c.Kill(2)))
		revived := make(chan error)
		go func() { revived <- c.Revive(context.Background(), 2) }()
		for deadline := time.Now().Add(5 * time.Second); c.nodes[1].state().exited() && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
		must(t, c.Stop())
		for _, err := range []error{<-revived, c.Revive(ctx, 3)} {
			if !errors.Is(err, errStopped) {
				t.Errorf("Revive: %v", err)
			}
		}
		wantNothingLeft(t, temp)
	})
}
