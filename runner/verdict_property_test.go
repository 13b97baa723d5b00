package runner_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"dlxbench/internal/judge"
	"dlxbench/result"
	"dlxbench/runner"
)

var verdictScenarios = flag.Int("verdicts", 36, "how many random scenarios the verdict property test plays")

// A design is a scenario around the queue work, with what the model expects of it. The model reads nothing of the
// product: each part that is drawn says what it does to messages.
type design struct {
	*rand.Rand
	parts map[string][]string // the entries of each flow mapping: a section, queue work, or its consumers
	kind  string              // of work

	load, fail, drain, fault string
	count, prefetch          int
	fed                      int64 // the consumed queues that each publish enters

	want         result.Verdict
	good, poison []string // the fates that they may meet; nil for any
}

func (d *design) pick(options ...string) string { return options[d.IntN(len(options))] }
func (d *design) oneIn(n int) bool              { return d.IntN(n) == 0 }
func (d *design) add(part, format string, values ...any) {
	d.parts[part] = append(d.parts[part], fmt.Sprintf(format, values...))
}

// route declares an exchange of any type, and returns a target on it, a binding that matches, and one that does not.
func (d *design) route(name string) (target, hit, miss string) {
	kind := d.pick("direct", "topic", "fanout", "headers")
	d.add("exchanges", "%s: {type: %s}", name, kind)
	bindings := map[string][2]string{
		"direct": {"key: a.b", "key: a"}, "topic": {"key: 'a.#'", "key: '*'"}, "fanout": {"key: any"},
		"headers": {"arguments: {x-match: all, region: eu}", "arguments: {x-match: all, region: us}"},
	}[kind]
	if bindings[1] != "" {
		miss = fmt.Sprintf("bind: [{exchange: %s, %s}]", name, bindings[1])
	}
	return fmt.Sprintf("{exchange: %s, key: a.b}", name), fmt.Sprintf("bind: [{exchange: %s, %s}]", name, bindings[0]), miss
}

// park declares where failures are kept, perhaps with a second copy and a consumer, and returns the way there.
func (d *design) park() string {
	target, hit, _ := d.route("parking")
	d.add("queues", "dead: {role: dead, type: %s, %s, %s}", d.kind, hit, d.pick("", "", "expires: 168h", "max_length: 1000"))
	if d.oneIn(3) {
		d.add("queues", "dead.copy: {role: dead, %s}", hit)
	}
	if d.oneIn(4) {
		d.add("consumers", "alerts: {queue: dead}")
	}
	return target
}

// wait declares a wait queue, perhaps beside an archive of all that enters it, and returns the way there.
func (d *design) wait(ttl, then string, archive bool) string {
	target, hit, _ := d.route("retrying")
	d.add("queues", "wait: {role: wait, type: %s, ttl: %s, %s, %s}", d.kind, ttl, hit, then)
	if archive {
		d.add("queues", "archive: {role: dead, %s}", hit)
	}
	return target
}

// nowhere returns a target that loses what is sent to it.
func (d *design) nowhere() string {
	target, _, miss := d.route("astray")
	d.add("queues", "unreached: {role: dead, %s}", miss)
	return target
}

func (d *design) steps(counter, format string, values ...any) {
	d.add("workers", "on_failure: {counter: %s, steps: [%s]}", counter, fmt.Sprintf(format, values...))
}

func (d *design) rejectTo(target string) {
	d.add("work", "dead_letter: %s", target)
	d.steps("header", "{do: reject}")
}

// failuresAre is for a design in which poison, and the good messages that are given up, share one fate.
func (d *design) failuresAre(fate string) {
	d.good, d.poison = []string{"processed", fate}, []string{fate}
}

// loop makes failures go round for ever. A quorum queue would end that at its default delivery limit.
func (d *design) loop(step string) {
	if d.kind == "quorum" {
		d.add("work", "delivery_limit: -1")
	}
	d.steps("header", "%s", step)
	d.drain, d.poison = "1s", []string{"pending"}
}

const (
	backToWork = "dead_letter: {queue: work}"
	onlyPoison = "poison: 20%"
	burst      = "rate: max, messages: 80"
)

// retry gives every failure at least one more attempt, and parks it in the end.
func (d *design) retry() {
	switch way := d.pick("strategy", "strategy", "header", "memory", "x-death", "x-death-sum", "x-death-length", "requeue"); way {
	case "strategy":
		strategies := []string{"delay, delay: 30ms", "ladder, delays: [10ms, 40ms]", "backoff, delay: 10ms, jitter: 20%", "in-process, delay: 1ms"}
		if d.kind == "quorum" {
			strategies = append(strategies, "delivery-limit")
		}
		d.add("workers", "strategy: {type: %s}", d.pick(strategies...))
	case "header", "memory":
		d.add("work", "dead_letter: %s", d.park())
		d.steps(way, "{times: 2, do: republish, order: %s, to: %s}, {do: reject}", d.pick("confirm-first", "ack-first"), d.wait("30ms", backToWork, d.oneIn(3)))
		d.fault = strings.NewReplacer("consumer-crash", "consumer-pause", "connection-cut, target: workers", "consumer-pause").Replace(d.fault) // ack-first would lose
	case "requeue":
		counters := []string{"redelivered", "memory"}
		if d.kind == "quorum" {
			counters = append(counters, "x-delivery-count")
		}
		d.add("work", "dead_letter: %s", d.park())
		d.steps(d.pick(counters...), "{do: requeue, with: reject}, {do: reject}")
	default:
		d.add("work", "dead_letter: %s", d.wait("30ms", backToWork, d.oneIn(3)))
		d.steps(way, "{times: 2, do: reject}, {do: republish, to: %s}", d.park())
	}
}

// sound draws a set-up that keeps every good message.
func (d *design) sound() {
	d.want, d.good, d.poison = result.Pass, []string{"processed"}, []string{"parked"}
	switch d.IntN(10) {
	case 0: // Poison may be thrown away.
		d.fail, d.poison = onlyPoison, []string{"dropped"}
		d.add("workers", "strategy: drop, ack: %s", d.pick("manual", "auto"))
	case 1: // With no retry, a good message that fails is parked.
		d.good = append(d.good, "parked")
		d.add("workers", "strategy: dlx")
	case 2: // A full queue refuses or parks.
		d.load, d.prefetch = burst, 1
		d.good, d.poison = []string{"processed", "parked", "refused"}, []string{"parked", "refused"}
		d.add("work", "max_length: 5, overflow: %s", d.overflow())
		d.rejectTo(d.park())
	case 3: // A wait that outlasts the drain leaves a doubt only if good messages are in it.
		d.drain, d.poison = "2s", []string{"pending"}
		if d.want, d.good = result.Unknown, []string{"processed", "pending"}; d.oneIn(2) {
			d.want, d.good, d.fail = result.Pass, []string{"processed"}, onlyPoison
		}
		d.add("workers", "strategy: {type: %s}", d.pick("delay, delay: 1m", "ladder, delays: [1m]", "backoff, delay: 1m"))
	case 4: // A burst may fill a queue that then empties.
		d.load = d.pick(burst, "stages: [{for: 1s, rate: 10}, {for: 200ms, rate: 400}]")
		d.add("workers", "work: 10ms")
		d.retry()
	default:
		if d.fault = d.pick("", "", "consumer-crash", "consumer-pause", "dependency-outage", "consumer-slow, work: 40ms",
			"connection-cut, target: workers", "connection-cut, target: shop", "network-stall", "network-delay, delay: 20ms"); d.fault != "" {
			// A fault may use up a good message's attempts, and leave a publish without an answer.
			d.good, d.poison = []string{"processed", "parked", "unknown"}, []string{"parked", "unknown"}
		} else if d.kind == "classic" && d.oneIn(2) {
			d.count = 1
			d.add("work", "exclusive: true")
		}
		d.add("work", "%s", d.pick("durable: true", "expires: 1m", "max_length: 1000, overflow: "+d.overflow()))
		d.retry()
	}
}

func (d *design) overflow() string {
	if d.kind == "classic" && d.oneIn(3) {
		return "reject-publish-dlx"
	}
	return d.pick("drop-head", "reject-publish")
}

// defects are the ways to earn a fail.
var defects = map[string]func(*design){
	"missing exchange": func(d *design) { d.rejectTo("{exchange: missing}"); d.failuresAre("lost") },
	"unbound key":      func(d *design) { d.rejectTo(d.nowhere()); d.failuresAre("lost") },
	"unroutable republish": func(d *design) {
		d.steps("header", "{do: republish, to: %s}", d.nowhere())
		d.failuresAre("lost")
	},
	"parking queue expires": func(d *design) {
		d.add("queues", "dead: {role: dead, expires: 500ms}")
		d.rejectTo("{queue: dead}")
		d.failuresAre("lost")
	},
	"expiry cycle": func(d *design) {
		d.add("queues", "again: {role: wait, ttl: 10ms, dead_letter: {queue: wait}}")
		d.rejectTo(d.wait("10ms", "dead_letter: {queue: again}", false))
	},
	"exclusive queue is cut": func(d *design) {
		d.kind, d.count, d.prefetch, d.load, d.fault = "classic", 1, 1, burst, "connection-cut, target: workers"
		d.add("work", "exclusive: true")
		d.add("workers", "work: 20ms, strategy: dlx")
	},
	"good is dropped": func(d *design) {
		d.add("workers", "strategy: drop, ack: %s", d.pick("manual", "auto"))
		d.failuresAre("dropped")
	},
	"head is dropped": func(d *design) {
		d.load, d.prefetch = burst, 1
		d.add("work", "max_length: 5")
		d.add("workers", "work: 20ms")
		d.steps("header", "{do: republish, to: %s}", d.park())
	},
	"wait has no way out": func(d *design) { d.rejectTo(d.wait(d.pick("30ms", "1m"), "", d.oneIn(2))); d.drain = "1s" },
	"delivery limit drops": func(d *design) {
		d.kind, d.fail = "quorum", "poison: 20%, transient: 20%, times: 4"
		d.add("work", "delivery_limit: 2")
		d.steps("header", "{do: requeue, with: reject}")
		d.failuresAre("dropped")
	},
	"publish is returned": func(d *design) {
		d.add("publishers", "stray: {to: %s, rate: 5, messages: 1}", d.nowhere())
		d.retry()
		d.fed = 0
	},
	"requeue loop": func(d *design) { d.add("workers", "work: 2ms"); d.loop("{do: requeue}") },
	"crash loop":   func(d *design) { d.loop("{do: crash}") },
	"slow requeue loop": func(d *design) {
		d.load, d.fail = "rate: max, messages: 30", "poison: 80%"
		d.add("workers", "work: 200ms")
		d.loop("{do: requeue}")
	},
	"endless retry": func(d *design) {
		d.rejectTo(d.wait(d.pick("50ms", "700ms", "1m"), backToWork, false))
		d.drain, d.poison = "1s", []string{"pending"}
	},
	"endless retry with an archive": func(d *design) { d.rejectTo(d.wait(d.pick("50ms", "1m"), backToWork, true)); d.drain = "1s" },
	"stuck counter": func(d *design) {
		wait := d.wait(d.pick("30ms", "1m"), backToWork, false)
		if d.drain, d.poison = "1s", []string{"pending"}; d.oneIn(2) {
			// The list has one entry for each queue and reason, so it stays at two.
			d.add("work", "dead_letter: %s", wait)
			d.steps(d.pick("x-death-length", "header", "redelivered"), "{times: 3, do: reject}, {do: republish, to: %s}", d.park())
			return
		}
		d.add("work", "dead_letter: %s", d.park())
		d.steps(d.pick("x-death", "x-death-sum"), "{times: 3, do: republish, headers: drop, to: wait}, {do: reject}")
	},
	"overloaded consumer": func(d *design) {
		d.load, d.count, d.drain = "rate: 60, arrivals: "+d.pick("even", "poisson"), 1, d.pick("500ms", "10s")
		d.add("workers", "work: 40ms, strategy: dlx")
	},
	"long wait on a losing route": func(d *design) {
		d.rejectTo(d.wait("1m", "dead_letter: "+d.pick("{exchange: missing}", d.nowhere()), d.oneIn(2)))
		d.fail, d.drain = d.pick(d.fail, onlyPoison), "1s"
	},
	"lost while a copy survives": func(d *design) {
		d.rejectTo(d.wait("30ms", "dead_letter: "+d.pick("{exchange: missing}", d.nowhere()), true))
		d.fail, d.poison = d.pick(d.fail, onlyPoison), []string{"parked"}
	},
}

// drawDesign takes the defects in turn, with two sound designs to every three, so that a short run has them all.
func drawDesign(seed int) (d *design, defect, text string) {
	d = &design{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), parts: map[string][]string{}, want: result.Fail, fed: 1, drain: "10s"}
	d.kind, d.count, d.prefetch = d.pick("classic", "classic", "quorum"), 1+d.IntN(2), []int{1, 10, 100}[d.IntN(3)]
	d.load, d.fail = d.pick("rate: 40", "rate: 40, arrivals: poisson", "rate: 40, count: 2"), "poison: 20%, transient: 20%"
	if defect = "sound"; seed%5 < 2 {
		d.sound()
	} else {
		defect = slices.Sorted(maps.Keys(defects))[(seed/5*3+seed%5-2)%len(defects)]
		defects[defect](d)
	}

	target, hit, _ := d.route("in")
	switch d.IntN(4) {
	case 0:
		d.fed *= 2
		d.add("queues", "audit: {%s}", hit)
		d.add("consumers", "auditors: {queue: audit}")
	case 1:
		d.add("queues", "tap: {role: dead, %s}", hit)
	}
	d.add("queues", "work: {type: %s, %s, %s}", d.kind, hit, strings.Join(d.parts["work"], ", "))
	d.add("publishers", "shop: {to: %s, headers: {region: eu}, %s}", target, d.load)
	d.add("consumers", "workers: {queue: work, count: %d, prefetch: %d, fail: {%s}, %s}", d.count, d.prefetch, d.fail, strings.Join(d.parts["workers"], ", "))
	text = fmt.Sprintf("seed: %d\nduration: 1500ms\ndrain: %s\n", seed, d.drain)
	for _, section := range []string{"exchanges", "queues", "publishers", "consumers"} {
		text += section + ":\n  " + strings.ReplaceAll(strings.Join(d.parts[section], "\n  "), ", ,", ",") + "\n"
	}
	if d.fault != "" {
		text += fmt.Sprintf("faults: [{at: 500ms, for: 200ms, do: %s}]\n", d.fault)
	}
	return d, defect, text
}

func (d *design) checkVerdict(t *testing.T, run *result.Run) {
	busy, decided := false, false
	for _, f := range run.Findings {
		excused := f.Code == "rate-not-reached" || f.Code == "harness-saturated"
		busy, decided = busy || excused && f.Verdict == result.Unknown, decided || !excused && f.Verdict == d.want
		if d.want == result.Pass && f.Verdict != "" && !excused {
			t.Errorf("%s decides a sound run", f.Code)
		}
	}
	if run.Verdict != d.want && (d.want != result.Pass || run.Verdict != result.Unknown || !busy) {
		t.Errorf("the verdict is %s, and the model says %s", run.Verdict, d.want)
	} else if d.want != result.Pass && !decided {
		t.Errorf("no finding explains the verdict %s", run.Verdict)
	}
}

func (d *design) checkLedgers(t *testing.T, run *result.Run) {
	if run.Good == nil || run.Poison.Ledger == nil {
		t.Fatal("the run has no good or no poison ledger")
	}
	check := func(name string, ledger result.Ledger, allowed []string) {
		sum := int64(0)
		for _, fate := range ledger.Fates() {
			if sum += fate.Count; fate.Count > 0 && allowed != nil && !slices.Contains(allowed, fate.Name) {
				t.Errorf("%d %s messages are %s, and the model allows %v", fate.Count, name, fate.Name, allowed)
			}
		}
		equal(t, "the sum of the "+name+" fates", sum, ledger.Published)
	}
	check("good", run.Good.Ledger, d.good)
	check("poison", *run.Poison.Ledger, d.poison)
	equal(t, "processed poison", run.Poison.Processed, 0)
	if d.fed > 0 {
		equal(t, "good and poison", run.Good.Published+run.Poison.Published, d.fed*run.Publish.Count)
	}
}

func TestNoBrokenScenarioPassesAndNoSoundOneFails(t *testing.T) {
	options := sharedOptions(t)
	drawn := map[string]int{}
	for seed := range *verdictScenarios {
		_, defect, _ := drawDesign(seed)
		drawn[defect]++
	}
	equal(t, "kinds drawn, sound included", len(drawn), len(defects)+1)

	var mu sync.Mutex
	verdicts := map[string]int{}
	sideBySide(t, *verdictScenarios, 6, func(t *testing.T, seed int) {
		d, defect, text := drawDesign(seed)
		run, err := runner.Run(t.Context(), plan(t, text), options)
		must(t, err)
		judge.Run(run)
		d.checkVerdict(t, run)
		d.checkLedgers(t, run)
		if t.Failed() {
			t.Logf("%s:\n%sgood %+v\npoison %+v\nfindings %+v", defect, text, run.Good.Ledger, *run.Poison.Ledger, run.Findings)
		}
		mu.Lock()
		defer mu.Unlock()
		verdicts[fmt.Sprintf("%s for %s", run.Verdict, d.want)]++
	})
	t.Log(verdicts)
}
