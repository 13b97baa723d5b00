//go:build unix

package main

import (
	"fmt"
	"time"
)

// All loads use one durable classic queue, persistent bodies and confirms.
const (
	bodySize = 256
	window   = 1000 // prefetch, and publishes in flight
)

// load is one kind of work.
type load struct {
	name string
	rate int // 0 for flat out
	// loop publishes one window of messages and requeues them for the whole run.
	loop bool
	// strategy, if set, is what dlxbench does with messages that all fail twice.
	strategy string
}

var loads = []load{
	{name: "flat-out"},
	{name: "10000/s", rate: 10000},
	{name: "poison-loop", loop: true},
	{name: "delay", strategy: "{type: delay, delay: 100ms}"},
	{name: "ladder", strategy: "{type: ladder, delays: [100ms, 200ms]}"},
}

func (l load) scenario(duration time.Duration) string {
	publishers, failure := "p: {to: q, rate: max, size: %[1]d, in_flight: %[2]d}", ""
	switch {
	case l.rate > 0:
		publishers = fmt.Sprintf("p: {to: q, rate: %d, size: %%[1]d, in_flight: %%[2]d}", l.rate)
	case l.loop:
		// The second publisher only keeps the run open.
		publishers = "p: {to: q, rate: max, size: %[1]d, messages: %[2]d}, clock: {to: q, rate: 0.01, size: %[1]d}"
		failure = ", fail: {poison: 100%}, strategy: requeue"
	case l.strategy != "":
		failure = ", fail: {transient: 100%, times: 2}, strategy: " + l.strategy
	}
	drain := time.Minute
	if l.loop {
		drain = time.Millisecond
	}
	return fmt.Sprintf("name: bench\nduration: %v\ndrain: %v\nqueues: {q: {}}\npublishers: {%s}\nconsumers: {c: {queue: q, prefetch: %d%s}}\n",
		duration, drain, fmt.Sprintf(publishers, bodySize, window), window, failure)
}
