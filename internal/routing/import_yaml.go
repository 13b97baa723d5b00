package routing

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
	"dlxbench/scenarios"
)

// importWriter prints an extract. Text from the export goes through scalar into a value, and
// through %q into a comment.
type importWriter struct {
	*extract
	out      strings.Builder
	renamed  map[string]string
	shortest time.Duration // of the times that the broker keeps
}

func (x *extract) yaml() string {
	w := &importWriter{extract: x, renamed: map[string]string{}, shortest: scenarios.MaxDuration}
	name := w.name(x.queue.Name)
	w.writeExchanges()
	w.line("\nqueues:")
	for _, queue := range x.queues {
		w.writeQueue(x.runnable(queue))
	}
	w.writeLoad()
	body := w.out.String()

	w.out.Reset()
	w.line("# Queue %q of vhost %q, and everything that its failures can reach.", x.queue.Name, x.vhost.Name)
	if x.vhost.Version != "" {
		w.line("# Exported from RabbitMQ %s; --broker-version picks the broker of a run.", scalar(x.vhost.Version))
	}
	for _, odd := range slices.Sorted(maps.Keys(w.renamed)) {
		w.line("# %q stands for %q, which a scenario cannot hold.", w.renamed[odd], odd)
	}
	w.line("name: %s", name)
	w.writeTimes()
	return w.out.String() + body
}

func (w *importWriter) line(format string, args ...any) { fmt.Fprintf(&w.out, format+"\n", args...) }

func (w *importWriter) writeTimes() {
	const leastDuration, leastDrain, patience = 10 * time.Second, 30 * time.Second, 30 * time.Second
	wait := w.wait.Round(time.Second)
	if scale := min(int64(wait/leastDuration), w.shortest.Milliseconds(), scenarios.MaxTimeScale); wait > patience && scale > 1 {
		w.line("# A rejected message waits up to %s. To shorten that: dlxbench run FILE --time-scale %d", notation.DurationText(wait), scale)
	}
	w.line("duration: %s", notation.DurationText(max(wait, leastDuration)))
	w.line("drain: %s", notation.DurationText(min(2*wait+leastDrain, scenarios.MaxDuration)))
}

func (w *importWriter) writeExchanges() {
	heading := "\nexchanges:\n"
	for i, e := range w.exchanges {
		if w.labels[e.Name] == nil {
			continue
		}
		w.out.WriteString(heading)
		heading = ""
		if original := w.vhost.Plan.Exchanges[i].Type; original != e.Type {
			w.line("  # A %s exchange stands in for a plugin's %q, without its delay or its choice among queues.", e.Type, original)
		} else if doubt := w.vhost.ExchangeDoubts[e.Name]; doubt != "" {
			w.line("  # May differ on the broker: %s.", doubt)
		}
		w.line("  %s:\n    type: %s", w.exchangeName(e.Name), e.Type)
		switch {
		case w.labels[e.Alternate] != nil && e.Alternate != "":
			w.line("    alternate: %s", w.exchangeName(e.Alternate))
		case !w.topology.HasExchange(e.Alternate):
			w.line("    alternate: %s  # not in the export", w.exchangeName(e.Alternate))
		}
		w.writeBindings(w.used(e.Bind))
	}
}

func (w *importWriter) writeBindings(bindings []scenarios.Binding) {
	if len(bindings) > 0 {
		w.line("    bind:")
	}
	for _, b := range bindings {
		arguments := ""
		if len(b.Arguments) > 0 && w.topology.Exchange(b.Exchange).Type == scenarios.Headers {
			arguments = ", arguments: " + w.table(b.Arguments)
		}
		w.line("      - {exchange: %s, key: %s%s}", w.exchangeName(b.Exchange), w.key(b.Key), arguments)
	}
}

func (w *importWriter) writeQueue(q scenarios.Queue, notes []string) {
	for _, note := range notes {
		w.line("  # %s", note)
	}
	w.line("  %s:", w.name(q.Name))
	for _, field := range []struct {
		key   string
		set   bool
		value any
	}{
		{"type", true, q.Type},
		{"role", q.Role != "", q.Role},
		{"durable", !q.Durable, false},
		{"auto_delete", q.AutoDelete, true},
		{"ttl", q.TTL != nil, notation.DurationText(valueOf(q.TTL))},
		{"expires", q.Expires > 0, notation.DurationText(q.Expires)},
		{"max_length", q.MaxLength != nil, valueOf(q.MaxLength)},
		{"max_bytes", q.MaxBytes != nil, valueOf(q.MaxBytes)},
		{"overflow", q.Overflow != "", q.Overflow},
		{"delivery_limit", q.DeliveryLimit != nil, valueOf(q.DeliveryLimit)},
		{"max_priority", q.MaxPriority > 0, q.MaxPriority},
		{"arguments", len(q.Arguments) > 0, w.table(q.Arguments)},
	} {
		if field.set {
			w.line("    %s: %v", field.key, field.value)
		}
	}
	w.shortest = min(w.shortest, cmp.Or(valueOf(q.TTL), scenarios.MaxDuration), cmp.Or(q.Expires, scenarios.MaxDuration))
	if dl := q.DeadLetter; dl != nil {
		to := "exchange: " + w.exchangeName(dl.Exchange)
		if dl.Key != nil {
			to += ", key: " + w.key(*dl.Key)
		}
		if dl.AtLeastOnce {
			to += ", at_least_once: true"
		}
		w.line("    dead_letter: {%s}", to)
	}
	w.writeBindings(q.Bind)
}

func (w *importWriter) writeLoad() {
	p := w.entry.publisher
	w.line("\n# An export holds no rates and no failures: replace these with your own.\npublishers:\n  producers:")
	if n := len(w.queue.Bind); n > 1 {
		w.line("    # One of the queue's %d bindings.", n)
	}
	if w.entry.guessed {
		w.line("    # The binding leaves the key open, so this one is a guess; dead letters may keep it.")
	}
	if p.To.Exchange == scenarios.DefaultExchange {
		w.line("    to: %s", w.name(w.queue.Name))
	} else {
		w.line("    to: {exchange: %s, key: %s}", w.exchangeName(p.To.Exchange), w.key(p.To.Key))
	}
	if len(p.Headers) > 0 {
		w.line("    headers: %s", w.table(p.Headers))
	}
	w.line("    rate: 100\n\nconsumers:\n  workers:\n    queue: %s", w.name(w.queue.Name))
	if w.returns {
		w.line("    # Rejected messages come back, and the export does not show when your application gives up.")
		w.line("    fail: {transient: 5%%, times: 1}")
	} else {
		w.line("    fail: {poison: 5%%}")
	}
	w.line("    on_failure: {steps: [{do: reject}]}")
}

func (w *importWriter) table(t scenarios.Table) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(t)) {
		value := fmt.Sprint(t[key])
		switch typed := t[key].(type) {
		case string:
			value = scalar(typed)
		case float64:
			value = strconv.FormatFloat(typed, 'e', -1, 64) // 2.0 must not read back as an integer
		}
		pairs = append(pairs, w.key(key)+": "+value)
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

func (w *importWriter) name(text string) string {
	return scalar(w.holdable(text, scenarios.MaxNameBytes))
}

func (w *importWriter) exchangeName(text string) string {
	// To a scenario this is the default exchange; in a broker's argument it is one that does not exist.
	if text == "amq.default" {
		w.renamed[text] = alias(text)
		return scalar(w.renamed[text])
	}
	return w.name(text)
}

// key changes a queue's name as name does, since the default exchange routes by it.
func (w *importWriter) key(text string) string {
	if w.topology.Queue(text) != nil {
		return w.name(text)
	}
	return scalar(w.holdable(text, scenarios.MaxKeyBytes))
}

// holdable replaces what the language refuses word by word, so that topic patterns match as before.
func (w *importWriter) holdable(text string, limit int) string {
	parts := Words(text)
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
		w.renamed[text] = held
	}
	return held
}

func alias(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("renamed-%x", sum[:4])
}

var (
	plainText   = regexp.MustCompile(`^([A-Za-z][\w./-]*|\d+\.\d+\.\d+)$`)
	yamlKeyword = regexp.MustCompile(`(?i)^(true|false|null|yes|no|on|off|y|n)$`)
)

// scalar writes text that YAML reads back as that text. YAML knows each of Go's escapes.
func scalar(text string) string {
	if plainText.MatchString(text) && !yamlKeyword.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}
