package importer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"dlxbench/internal/notation"
	"dlxbench/internal/routing"
	"dlxbench/scenarios"
)

// draft makes a plan of an extract, with comments. Text from the export goes into a comment through %q.
type draft struct {
	*extract
	plan        scenarios.Plan
	comments    scenarios.Comments
	renamed     map[string]string
	longestWait time.Duration // of a failed message
}

var plainVersion = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

func (x *extract) yaml() string {
	d := &draft{extract: x, comments: scenarios.Comments{}, renamed: map[string]string{}}
	d.plan = scenarios.Plan{Name: d.name(x.subjects[0].queue.Name), Seed: 1}
	if x.whole {
		d.plan.Name = d.name(cmp.Or(strings.Trim(x.vhost.Name, "/"), "vhost"))
	}
	d.addExchanges()
	for _, name := range x.kept.queues {
		d.addQueue(name)
	}
	d.addLoad()
	d.addTimes()

	top := scenarios.Path{"name"}
	switch {
	case x.whole:
		d.comment(top, "Every queue of vhost %q. Which of them have consumers is a guess from routes and names; --queue names them.", x.vhost.Name)
	case len(x.subjects) > 1:
		d.comment(top, "%d queues of vhost %q, and everything that their failures can reach.", len(x.subjects), x.vhost.Name)
	default:
		d.comment(top, "Queue %q of vhost %q, and everything that its failures can reach.", x.subjects[0].queue.Name, x.vhost.Name)
	}
	if version := x.vhost.Version; version != "" {
		if !plainVersion.MatchString(version) {
			version = strconv.Quote(version)
		}
		d.comment(top, "Exported from RabbitMQ %s; --broker-version picks the broker of a run.", version)
	}
	for _, odd := range slices.Sorted(maps.Keys(d.renamed)) {
		d.comment(top, "%q stands for %q, which a scenario cannot hold.", d.renamed[odd], odd)
	}
	return d.plan.ShortYAML(d.comments)
}

func (d *draft) comment(at scenarios.Path, format string, args ...any) {
	d.comments[at] = append(d.comments[at], fmt.Sprintf(format, args...))
}

func (d *draft) addTimes() {
	const leastDuration, leastDrain, patience = 10 * time.Second, 30 * time.Second, 30 * time.Second
	wait, shortest := d.longestWait.Round(time.Second), scenarios.MaxDuration
	for _, q := range d.plan.Queues {
		shortest = min(shortest, cmp.Or(ttl(&q), shortest), cmp.Or(q.Expires, shortest), cmp.Or(q.ConsumerTimeout, shortest))
		if q.DelayedRetry != nil {
			shortest = min(shortest, q.DelayedRetry.Min)
		}
	}
	if scale := min(int64(wait/leastDuration), shortest.Milliseconds(), scenarios.MaxTimeScale); wait > patience && scale > 1 {
		d.comment(scenarios.Path{"duration"}, "A rejected message waits up to %s. To shorten that: dlxbench run FILE --time-scale %d", notation.DurationText(wait), scale)
	}
	d.plan.Duration, d.plan.Drain = max(wait, leastDuration), min(2*wait+leastDrain, scenarios.MaxDuration)
}

func (d *draft) addExchanges() {
	for i, e := range d.exchanges {
		if d.kept.labels[e.Name] == nil {
			continue
		}
		kept := scenarios.Exchange{Name: d.exchangeName(e.Name), Type: e.Type, Bind: d.bindings(e.Bind)}
		at := scenarios.Path{"exchanges", kept.Name}
		if original := d.vhost.Plan.Exchanges[i].Type; original != e.Type {
			d.comment(at, "A %s exchange stands in for a plugin's %q, without its delay or its choice among queues.", e.Type, original)
		} else if doubt := d.vhost.ExchangeDoubts[e.Name]; doubt != "" {
			d.comment(at, "May differ on the broker: %s.", doubt)
		}
		if !d.topology.HasExchange(e.Alternate) {
			d.comment(scenarios.Path{"exchanges", kept.Name, "alternate"}, "Not in the export.")
		}
		if d.kept.labels[e.Alternate] != nil || !d.topology.HasExchange(e.Alternate) {
			kept.Alternate = d.exchangeName(e.Alternate)
		}
		d.plan.Exchanges = append(d.plan.Exchanges, kept)
	}
}

// bindings keeps those that carry a message of the scenario.
func (d *draft) bindings(all []scenarios.Binding) (kept []scenarios.Binding) {
	for _, b := range all {
		source := d.topology.Exchange(b.Exchange)
		if !slices.ContainsFunc(d.kept.labels[b.Exchange], func(label routing.Label) bool { return source.Takes(b, label) }) {
			continue
		}
		if source.Type != scenarios.Headers {
			b.Arguments = nil
		}
		kept = append(kept, scenarios.Binding{Exchange: d.exchangeName(b.Exchange), Key: d.key(b.Key), Arguments: d.table(b.Arguments)})
	}
	return kept
}

func (d *draft) name(text string) string {
	return d.holdable(text, scenarios.MaxNameBytes)
}

func (d *draft) exchangeName(text string) string {
	// To a scenario this is the default exchange; in a broker's argument it is one that does not exist.
	if text == "amq.default" {
		d.renamed[text] = alias(text)
		return d.renamed[text]
	}
	return d.name(text)
}

// key changes a queue's name as name does, since the default exchange routes by it.
func (d *draft) key(text string) string {
	if d.topology.Queue(text) != nil {
		return d.name(text)
	}
	return d.holdable(text, scenarios.MaxKeyBytes)
}

// holdable replaces what the language refuses word by word, so that topic patterns match as before.
func (d *draft) holdable(text string, limit int) string {
	parts := routing.Words(text)
	for i, word := range parts {
		if strings.HasPrefix(word, "~") || strings.ContainsFunc(word, unicode.IsControl) {
			parts[i] = alias(word)
		}
	}
	held := strings.Join(parts, ".")
	if len(held) > limit {
		held = alias(text)
	}
	if held != text {
		d.renamed[text] = held
	}
	return held
}

func alias(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("renamed-%x", sum[:4])
}

func (d *draft) table(t scenarios.Table) scenarios.Table {
	held := scenarios.Table{}
	for key, value := range t {
		held[d.key(key)] = value
	}
	return held
}
