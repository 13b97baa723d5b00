package runner_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"dlxbench/runner"
)

var randomScenarios = flag.Int("scenarios", 24, "how many random scenarios the property test plays")

// randomScenario has two work queues, two waits, a parking queue and an idle one, wired at random.
func randomScenario(seed uint64) string {
	chance := rand.New(rand.NewPCG(seed, 0))
	pick := func(options ...string) string { return options[chance.IntN(len(options))] }
	queue := func() string { return pick("w0", "w1", "t0", "t1", "dead", "dead", "idle") }
	exchange := func() string { return pick("x0", "x1", "x2") }
	key := func() string { return pick("a", "b", "a.b") }
	binding := func() string {
		return fmt.Sprintf("bind: [{exchange: %s, key: %q}]", exchange(), pick("a", "b", "a.b", "*", "a.#"))
	}
	target := func() string { return pick(queue(), fmt.Sprintf("{exchange: %s, key: %s}", exchange(), key())) }
	action := func(more ...string) string {
		return pick(append(more, "reject", "reject", "republish, to: "+target(), "republish, headers: drop, order: ack-first, to: "+target())...)
	}

	var text strings.Builder
	line := func(format string, values ...any) { fmt.Fprintf(&text, format+"\n", values...) }
	line("seed: %d\ndrain: 4s\nexchanges:", seed)
	for i := range 3 {
		line("  x%d: {type: %s, %s}", i, pick("direct", "topic", "topic", "fanout"), pick("", "", binding(), "alternate: "+exchange()))
	}
	line("queues:\n  dead: {role: dead, %s}\n  idle: {role: work, %s}", binding(), pick("", binding()))
	for _, name := range []string{"w0: {", "w1: {", "t0: {ttl: 10ms, role: wait,", "t1: {ttl: 30ms, role: wait,"} {
		line("  %s type: %s, %s, %s}", name, pick("classic", "classic", "quorum"), binding(), pick(
			"", "dead_letter: {exchange: missing}", "dead_letter: {queue: "+queue()+"}", "dead_letter: {queue: "+queue()+"}",
			"dead_letter: {exchange: "+exchange()+"}", "dead_letter: {exchange: "+exchange()+", key: "+key()+"}"))
	}
	line("publishers:\n  p0: {to: w0, rate: max, messages: 20}\n  p1: {to: %s, rate: 200, messages: 20, count: 2}\nconsumers:", target())
	for i := range 2 {
		line("  c%d: {queue: w%[1]d, count: %s, prefetch: %s, fail: {poison: 30%%, transient: 30%%, times: 2, random: 10%%},", i, pick("1", "2"), pick("1", "50"))
		// Requeueing never advances a header, and its loop would starve the messages that can be predicted.
		counter, first := "header", action()
		if chance.IntN(2) == 0 {
			counter, first = "memory", action("requeue")
		}
		line("    on_failure: {counter: %s, steps: [{times: %s, do: %s}, {do: %s}]}}", counter, pick("1", "2"), first, action("drop"))
	}
	return text.String()
}

func TestRandomScenariosEndAsTheModelPredicts(t *testing.T) {
	t.Parallel()
	options := sharedOptions(t)
	var mu sync.Mutex
	predicted := map[string]int{}
	sideBySide(t, *randomScenarios, 6, func(t *testing.T, seed int) {
		text := randomScenario(uint64(seed))
		p := plan(t, text)
		run, fates, err := runner.RunWithFates(t.Context(), p, options)
		must(t, err)
		checkLedger(t, run)
		m, copies := model{p}, 0
		mu.Lock()
		defer mu.Unlock()
		for _, publisher := range p.Publishers {
			queues := m.route(publisher.To.Exchange, publisher.To.Key, nil)
			if len(queues) == 0 {
				queues = []string{""}
			}
			for i := range publisher.Messages * int64(len(queues)) {
				message := runner.Copy{Publisher: publisher.Name, Number: i / int64(len(queues)), Queue: queues[i%int64(len(queues))]}
				want := m.predict(message, publisher.To.Key)
				if predicted[want]++; want != "" && fates[message] != want {
					t.Fatalf("%+v is %s, and the model says %s, in\n%s", message, fates[message], want, text)
				}
				copies++
			}
		}
		equal(t, "published", run.Messages.Published, int64(copies))
	})
	t.Log(predicted)
	for _, fate := range []string{"processed", "parked", "pending", "dropped", "refused", "lost"} {
		if predicted[fate] == 0 {
			t.Errorf("no scenario tried the fate %s", fate)
		}
	}
}

// sideBySide runs numbered subtests, several at once: they mostly wait, so more than there are cores.
func sideBySide(t *testing.T, count, atOnce int, test func(*testing.T, int)) {
	var running errgroup.Group
	running.SetLimit(atOnce)
	for i := range count {
		running.Go(func() error {
			t.Run(fmt.Sprint(i), func(t *testing.T) { test(t, i) })
			return nil
		})
	}
	must(t, running.Wait())
}
