//go:build unix

package main

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

// wideLoad is the flat-out load with some values changed.
type wideLoad struct {
	name string
	set  []string
}

func failing(strategy string, more ...string) wideLoad {
	return wideLoad{"strategy " + strings.TrimRight(strings.Fields(strings.TrimPrefix(strategy, "{type: "))[0], ",}"),
		append(more, "consumers.c.fail={transient: 50%}", "consumers.c.strategy="+strategy)}
}

func manyQueues(n int) wideLoad {
	var queues, consumers []string
	for i := range n {
		queues = append(queues, fmt.Sprintf("q%d: {bind: [{exchange: amq.fanout}]}", i))
		consumers = append(consumers, fmt.Sprintf("c%d: {queue: q%[1]d}", i))
	}
	return wideLoad{fmt.Sprintf("%d consumed queues, 3000 copies/s", n), []string{
		"queues={" + strings.Join(queues, ",") + "}", "consumers={" + strings.Join(consumers, ",") + "}",
		"publishers.p.to={exchange: amq.fanout}", fmt.Sprint("publishers.p.rate=", 3000/n),
	}}
}

func wideLoads() []wideLoad {
	parking := func(messages string) []string {
		return []string{"duration=null", "publishers.p.messages=" + messages, "consumers.c.fail={poison: 100%}", "consumers.c.strategy=dlx"}
	}
	return []wideLoad{
		{"16 B", []string{"publishers.p.size=16"}},
		{"64 KiB", []string{"publishers.p.size=64KiB", "publishers.p.in_flight=100", "consumers.c.prefetch=100"}},
		{"1 MiB", []string{"publishers.p.size=1MiB", "publishers.p.in_flight=10", "consumers.c.prefetch=10"}},
		{"quorum", []string{"queues.q.type=quorum"}},
		{"200 consumers, 5000/s", []string{"consumers.c.count=200", "publishers.p.rate=5000"}},
		{"2000 consumers, 5000/s", []string{"consumers.c.count=2000", "publishers.p.rate=5000"}},
		manyQueues(100), manyQueues(1000),
		failing("requeue"), failing("drop"), failing("dlx"), failing("{type: delay, delay: 100ms}"),
		failing("{type: ladder, delays: [100ms]}"), failing("{type: backoff, delay: 100ms, jitter: 50%}"),
		failing("{type: delivery-limit}", "queues.q.type=quorum"), failing("{type: in-process, delay: 1ms}", "consumers.c.count=50", "consumers.c.prefetch=20"),
		{"100,000 parked", parking("100000")},
		{"1,000,000 parked", parking("1000000")},
		{"10,000,000 messages", []string{"duration=null", "publishers.p.messages=10000000", "publishers.p.size=16"}},
	}
}

// printWide plays each once, to find what costs out of proportion.
func printWide(ctx context.Context, s stage, picks *regexp.Regexp) error {
	fmt.Println("| load | CPU µs a delivery | deliveries a second | peak MB | set-up, census and clean-up, s |\n|---|---|---|---|---|")
	for _, l := range wideLoads() {
		if !picks.MatchString(l.name) {
			continue
		}
		var flags []string
		for _, assignment := range l.set {
			flags = append(flags, "--set", assignment)
		}
		m, err := measure(ctx, s, loads[0], client{command: dlxbenchCommand(flags...), read: readResult})
		if err != nil {
			return fmt.Errorf("%s: %w", l.name, err)
		}
		fmt.Printf("| %s | %.1f | %.0f | %.0f | %.1f |\n", l.name, microsPerDelivery(m), m.Rate, m.peakMB, m.wall.Seconds()-m.run.Elapsed)
	}
	return nil
}
