package lint

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"dlxbench/internal/definitions"
	"dlxbench/internal/must"
	"dlxbench/internal/rabbit"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
)

type exportEntry = map[string]any

// addRandomVHost adds a small topology, often broken, to the lists of an export.
func addRandomVHost(export map[string][]exportEntry, vhost, user string, r *rand.Rand) {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	add := func(list string, o exportEntry) { o["vhost"], export[list] = vhost, append(export[list], o) }
	export["vhosts"] = append(export["vhosts"], exportEntry{"name": vhost})
	add("permissions", exportEntry{"user": user, "configure": ".*", "write": ".*", "read": ".*"})
	bind := func(kind, to string) {
		add("bindings", exportEntry{
			"source": pick("e0", "e1", "e2"), "destination": to, "destination_type": kind,
			"routing_key": pick("a", "a", "b", "a.b", "q1", "a.*", "#"), "arguments": exportEntry{},
		})
	}
	settings := func(prefix string) exportEntry {
		o := exportEntry{}
		if r.IntN(3) > 0 {
			o[prefix+"dead-letter-exchange"] = pick("e0", "e1", "e2", "e0", "e1", "e2", "", "absent")
			if r.IntN(2) == 0 {
				o[prefix+"dead-letter-routing-key"] = pick("a", "b", "a.b", "q1", "q2")
			}
		}
		if r.IntN(3) == 0 {
			o[prefix+"message-ttl"] = 10
		}
		return o
	}
	for _, name := range []string{"e0", "e1", "e2"} {
		arguments := exportEntry{}
		if r.IntN(4) == 0 {
			arguments["alternate-exchange"] = pick("e0", "e1", "e2", "absent")
		}
		add("exchanges", exportEntry{"name": name, "type": pick("direct", "direct", "topic", "fanout"), "durable": true, "auto_delete": false, "arguments": arguments})
		if r.IntN(4) == 0 {
			bind("exchange", name)
		}
	}
	for i := range 6 {
		name, arguments := fmt.Sprint("q", i), settings("x-")
		arguments["x-queue-type"] = pick("classic", "classic", "classic", "classic", "quorum")
		add("queues", exportEntry{"name": name, "durable": true, "auto_delete": false, "arguments": arguments})
		for range r.IntN(3) {
			bind("queue", name)
		}
	}
	for priority := range 2 {
		if definition := settings(""); len(definition) > 0 {
			add("policies", exportEntry{
				"name": fmt.Sprint("p", priority), "priority": priority, "definition": definition,
				"pattern": pick(".*", "^q[0-2]$", "[345]"), "apply-to": pick("queues", "all", "classic_queues"),
			})
		}
	}
}

// probe is a message that is put in one queue, and dies there.
type probe struct {
	start        *queueNode
	ends, passed map[string]bool
}

// follow predicts from the graph where the probe comes to rest. It fails if a hidden key decides.
func (p *probe) follow(g *graph, s *queueNode, expired []string) bool {
	p.passed[s.queue.Name] = true
	if len(s.exits) == 0 {
		return true
	}
	out := s.exits[0]
	if out.to.label.hidden && g.keyMatters[place{out.to.exchange, true}] {
		return false
	}
	if out.move.ByBroker() {
		expired = append(slices.Clip(expired), s.queue.Name)
	}
	for _, f := range out.to.targets {
		for _, next := range f.queues {
			if next.queue.TTL == nil {
				p.ends[next.queue.Name] = true
			} else if !slices.Contains(expired, next.queue.Name) && !p.follow(g, next, expired) {
				return false
			}
		}
	}
	return true
}

// sendProbes returns the queues that each probe came to rest in on the broker.
func sendProbes(t *testing.T, url string, vhost definitions.VHost, probes []*probe) []map[string]bool {
	t.Helper()
	conn := must.Have(amqp.DialConfig(url, amqp.Config{Vhost: vhost.Name}))
	ch := must.Have(conn.Channel())
	var mu sync.Mutex
	var consumers sync.WaitGroup
	ends := make([]map[string]bool, len(probes))
	for i := range ends {
		ends[i] = map[string]bool{}
	}
	for _, queue := range vhost.Plan.Queues {
		if queue.TTL != nil {
			continue
		}
		deliveries := must.Have(ch.Consume(queue.Name, "", false, false, false, false, nil))
		consumers.Go(func() {
			for d := range deliveries {
				if d.Headers["x-death"] == nil {
					_ = d.Reject(false) // a failure shows as a probe that never arrives
					continue
				}
				mu.Lock()
				ends[d.Body[0]][queue.Name] = true
				mu.Unlock()
			}
		})
	}
	for i, p := range probes {
		entry := "entry." + p.start.queue.Name // lets a probe into one queue with any key
		must.Have(0, ch.ExchangeDeclare(entry, "fanout", false, false, false, false, nil))
		must.Have(0, ch.QueueBind(p.start.queue.Name, "", entry, false, nil))
		must.Have(0, ch.PublishWithContext(t.Context(), entry, p.start.label.Key, false, false, amqp.Publishing{Body: []byte{byte(i)}}))
	}
	arrived := func() bool {
		mu.Lock()
		defer mu.Unlock()
		for i, p := range probes {
			if len(ends[i]) < len(p.ends) {
				return false
			}
		}
		return true
	}
	for deadline := time.Now().Add(15 * time.Second); !arrived() && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	time.Sleep(400 * time.Millisecond) // for a copy that was not predicted
	must.Have(0, conn.Close())
	consumers.Wait()
	return ends
}

// awaitImport waits for the bindings, which come last: an import goes on after its command returns.
func awaitImport(t *testing.T, cluster *broker.Cluster, export map[string][]exportEntry) {
	t.Helper()
	distinctBindings := map[string]bool{}
	for _, b := range export["bindings"] {
		distinctBindings[fmt.Sprint(b)] = true
	}
	const count = `length([B || V <- rabbit_vhost:list_names(), B <- rabbit_binding:list(V), element(4, element(2, B)) =/= <<>>]).`
	var got string
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		if got = strings.TrimSpace(must.Have(cluster.Ctl(t.Context(), "eval", count))); got == strconv.Itoa(len(distinctBindings)) {
			return
		}
	}
	t.Fatalf("the broker has %s of %d bindings", got, len(distinctBindings))
}

func TestCheckPredictsWhereTheBrokerPutsEachMessage(t *testing.T) {
	cluster := brokertest.Own(t, broker.Options{Version: broker.DefaultVersion}) // its policies need 4.x
	url := cluster.URLs()[0]
	export := map[string][]exportEntry{}
	for seed := range uint64(12) {
		addRandomVHost(export, fmt.Sprint("seed", seed), must.Have(amqp.ParseURI(url)).Username, rand.New(rand.NewPCG(seed, 7)))
	}
	data, path := must.Have(json.Marshal(export)), filepath.Join(t.TempDir(), "definitions.json")
	must.Have(0, os.WriteFile(path, data, 0o600))
	must.Have(cluster.Ctl(t.Context(), "import_definitions", path))
	awaitImport(t, cluster, export)

	tally := map[string]int{}
	for _, vhost := range must.Have(definitions.Read(path, data)) {
		g, findings := newGraph(vhost, true, rabbit.Current), Export(vhost)
		var probes []*probe
		for _, s := range g.queueNodes {
			if p := (&probe{s, map[string]bool{}, map[string]bool{}}); len(s.exits) > 0 && p.follow(g, s, nil) {
				probes = append(probes, p)
			}
		}
		lostFrom := map[string]bool{}
		for i, ends := range sendProbes(t, url, vhost, probes) {
			p := probes[i]
			if !maps.Equal(ends, p.ends) {
				t.Errorf("%s: key %q from %s ended in %v, predicted %v", vhost.Name, p.start.label.Key, p.start.queue.Name, ends, p.ends)
			}
			if len(ends) > 0 {
				tally["kept"]++
				continue
			}
			tally["lost"]++
			lostFrom[p.start.queue.Name] = true
			if !slices.ContainsFunc(findings, func(f Finding) bool {
				return f.Certainty != Unknown && (p.passed[f.Queue] || slices.ContainsFunc(f.Also, func(q string) bool { return p.passed[q] }))
			}) {
				t.Errorf("%s: key %q from %s was lost with no finding", vhost.Name, p.start.label.Key, p.start.queue.Name)
			}
		}
		for _, f := range findings {
			if f.Code == ShadowedPolicy { // no probe starts where there is no way out
				if g.Queue(f.Queue).DeadLetter != nil {
					t.Errorf("%s: false alarm: %s", vhost.Name, f.Message)
				}
			} else if f.Certainty == Certain {
				if tally[f.Code]++; !lostFrom[f.Queue] {
					t.Errorf("%s: false alarm: %s", vhost.Name, f.Message)
				}
			}
		}
	}
	t.Log(tally)
	for _, outcome := range []string{"kept", "lost", "missing-exchange", "unroutable", "expiry-cycle"} {
		if tally[outcome] == 0 {
			t.Errorf("the seeds give no case of %s", outcome)
		}
	}
}
