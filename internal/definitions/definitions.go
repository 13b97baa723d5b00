// Package definitions reads a broker's export into plans of exchanges and queues, with policies folded in
// as the broker does. It says what the file leaves in doubt, and leaves the routes to lint and importer.
// Live does the same for the declares of a running service.
package definitions

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"dlxbench/internal/rabbit"
	"dlxbench/scenarios"
)

// VHost is one virtual host of a definitions export, with its policies folded in.
type VHost struct {
	Name string
	// Plan has only exchanges, with the amq.* ones that every vhost has, and queues. An exchange
	// of a plugin keeps its own type, and so does a stream.
	Plan *scenarios.Plan
	// Version is the one given to ReadAs, or else the exporting broker's; "" if the file does not say.
	Version string
	// QueueDoubts and ExchangeDoubts say, by name, why the file does not settle how one behaves:
	// a policy pattern that cannot be read here, a plugin's type or policy, a shovel, or a type that is not listed.
	QueueDoubts, ExchangeDoubts map[string]string
	// Policies names, by queue, the policies that changed it, since a fix belongs there.
	Policies map[string][]string
	// Shadows has the queues that a policy's priority leaves without a dead-letter exchange.
	Shadows map[string]Shadow
	// Unlisted has the exchanges that only bindings name. Their types in Plan are guesses.
	Unlisted map[string]bool
}

// Shadow is a dead-letter route that a queue would have from policy Loser, if Winner did not outrank it.
type Shadow struct {
	Winner, Loser string
	DeadLetter    scenarios.DeadLetter
}

// Stream is the type of a queue that keeps its messages and never dead-letters.
const Stream scenarios.QueueType = "stream"

// standardExchanges are in every vhost, and in no export.
var standardExchanges = []exportedExchange{
	{Name: "amq.direct", Type: "direct"}, {Name: "amq.fanout", Type: "fanout"}, {Name: "amq.topic", Type: "topic"},
	{Name: "amq.headers", Type: "headers"}, {Name: "amq.match", Type: "headers"}, {Name: "amq.rabbitmq.trace", Type: "topic"},
}

// Read reads a broker's export into its vhosts, sorted by name. Errors call it name.
// What names no vhost belongs to the only one that the file lists, or else to "/".
func Read(name string, data []byte) ([]VHost, error) { return ReadAs(name, data, "") }

// ReadAs is Read for a broker of the given version, which decides what a policy does. "" leaves it to the file.
func ReadAs(name string, data []byte, version string) ([]VHost, error) {
	e, err := decodeExport(name, data)
	if err != nil {
		return nil, err
	}
	e.RabbitMQVersion = cmp.Or(text(version), e.RabbitMQVersion)
	r := newExportReader(e)
	if err := r.read(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(r.vhosts) == 0 {
		r.vhost("")
	}
	var vhosts []VHost
	for _, name := range slices.Sorted(maps.Keys(r.vhosts)) {
		v := r.vhosts[name]
		for _, standard := range standardExchanges {
			v.addExchange(standard)
		}
		v.markShovelled(r.Parameters)
		vhosts = append(vhosts, v.VHost)
	}
	return vhosts, nil
}

type exportReader struct {
	*export
	vhosts      map[text]*vhostReader
	unnamed     text
	patternTime time.Duration // what is left of fileTime
}

func newExportReader(e *export) *exportReader {
	r := &exportReader{export: e, patternTime: fileTime, vhosts: map[text]*vhostReader{}, unnamed: cmp.Or(e.OriginalVHost, "/")}
	if len(e.VHosts) == 1 {
		r.unnamed = cmp.Or(e.VHosts[0].Name, r.unnamed)
	}
	return r
}

type vhostReader struct {
	VHost
	release           rabbit.Version
	defaultType       scenarios.QueueType
	regular, operator policySet
	queues, exchanges map[string]int // places in Plan
}

func (r *exportReader) vhost(name text) *vhostReader {
	name = cmp.Or(name, r.unnamed)
	if r.vhosts[name] == nil {
		version := string(cmp.Or(r.RabbitMQVersion, r.RabbitVersion))
		release, _ := rabbit.ParseVersion(version)
		r.vhosts[name] = &vhostReader{
			VHost: VHost{
				Name: string(name), Plan: &scenarios.Plan{Name: string(name)}, Version: version,
				QueueDoubts: map[string]string{}, ExchangeDoubts: map[string]string{}, Policies: map[string][]string{},
				Shadows: map[string]Shadow{}, Unlisted: map[string]bool{},
			},
			release: release, defaultType: r.queueType(), queues: map[string]int{}, exchanges: map[string]int{},
		}
	}
	return r.vhosts[name]
}

func (s vhostSettings) queueType() scenarios.QueueType {
	inMetadata, _ := s.Metadata["default_queue_type"].(string)
	return cmp.Or(queueType(inMetadata), queueType(string(s.DefaultQueueType)))
}

// queueType also reads the name of the broker's module, and its "undefined" for none.
func queueType(word string) scenarios.QueueType {
	if word == "undefined" {
		return ""
	}
	return scenarios.QueueType(strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(word), "rabbit_"), "_queue"))
}

// read takes policies first, since they bear on each exchange and queue.
func (r *exportReader) read() error {
	for _, listed := range r.VHosts {
		v := r.vhost(listed.Name)
		v.defaultType = cmp.Or(listed.queueType(), v.defaultType)
	}
	for _, p := range r.Policies {
		if err := r.vhost(p.VHost).regular.add(p, &r.patternTime); err != nil {
			return fmt.Errorf("policy %q: %w", p.Name, err)
		}
	}
	for _, parameter := range r.Parameters {
		if p := parameter.policy; p != nil {
			if err := r.vhost(p.VHost).operator.add(*p, &r.patternTime); err != nil {
				return fmt.Errorf("operator policy %q: %w", p.Name, err)
			}
		}
	}
	for _, e := range r.Exchanges {
		r.vhost(e.VHost).addExchange(e)
	}
	r.addUnlisted()
	if err := r.readQueues(); err != nil {
		return err
	}
	return r.readBindings()
}

// addExchange keeps the first of two with one name, as the broker does.
func (v *vhostReader) addExchange(e exportedExchange) {
	name := string(e.Name)
	if _, known := v.exchanges[name]; known || name == scenarios.DefaultExchange {
		return
	}
	v.exchanges[name] = len(v.Plan.Exchanges)
	v.Plan.Exchanges = append(v.Plan.Exchanges, v.resolveExchange(e))
}

// resolveExchange folds an exchange's arguments and policy into what the broker does with it.
func (v *vhostReader) resolveExchange(e exportedExchange) scenarios.Exchange {
	name := string(e.Name)
	kind := scenarios.ExchangeType(strings.ToLower(string(cmp.Or(e.Type, "direct"))))
	chosen := v.regular.choose(name, subject{})
	doubt := chosen.doubt
	alternate, given := e.Arguments["alternate-exchange"].(string)
	if given {
		doubt = "" // no policy overrules the argument
	} else {
		alternate, given = chosen.definition["alternate-exchange"].(string)
	}
	switch {
	case !kind.BuiltIn():
		doubt = fmt.Sprintf("its type %q comes from a plugin", kind)
	case chosen.definition["shards-per-node"] != nil:
		doubt = fmt.Sprintf("policy %q gives it to the sharding plugin", chosen.name)
	case given && alternate == scenarios.DefaultExchange:
		doubt = "its alternate is the default exchange"
	}
	if doubt != "" {
		v.ExchangeDoubts[name] = doubt
	}
	delete(e.Arguments, "alternate-exchange")
	return scenarios.Exchange{Name: name, Type: kind, Alternate: alternate, Arguments: e.Arguments.table()}
}

// table drops the values that a Table cannot hold.
func (f fields) table() scenarios.Table {
	maps.DeleteFunc(f, func(_ string, value any) bool { return value == nil })
	if len(f) == 0 {
		return nil
	}
	return scenarios.Table(f)
}

func (r *exportReader) readQueues() error {
	for i, exported := range r.Queues {
		if exported.Name == "" {
			return fmt.Errorf("queue number %d has no name; give it one", i+1)
		}
		v := r.vhost(exported.VHost)
		if _, known := v.queues[string(exported.Name)]; known {
			continue
		}
		q, err := v.resolveQueue(exported)
		if err != nil {
			return fmt.Errorf("queue %q: %w", exported.Name, err)
		}
		v.queues[q.Name] = len(v.Plan.Queues)
		v.Plan.Queues = append(v.Plan.Queues, q)
	}
	return nil
}

func (r *exportReader) readBindings() error {
	for i, b := range r.Bindings {
		if b.Source == scenarios.DefaultExchange {
			continue // every queue has this one
		}
		v := r.vhost(b.VHost)
		given := len(b.Arguments)
		binding := scenarios.Binding{Exchange: string(b.Source), Key: string(b.RoutingKey), Arguments: b.Arguments.table()}
		if len(binding.Arguments) < given {
			if at, ok := v.exchanges[binding.Exchange]; ok && v.Plan.Exchanges[at].Type == scenarios.Headers {
				v.ExchangeDoubts[binding.Exchange] = "one of its bindings matches a list, a table or a header's mere presence"
			}
		}
		switch strings.ToLower(string(b.DestinationType)) {
		case "queue", "":
			if at, ok := v.queues[string(b.Destination)]; ok {
				v.Plan.Queues[at].Bind = append(v.Plan.Queues[at].Bind, binding)
				continue
			}
		case "exchange":
			if at, ok := v.exchanges[string(b.Destination)]; ok {
				v.Plan.Exchanges[at].Bind = append(v.Plan.Exchanges[at].Bind, binding)
				continue
			}
		default:
			return fmt.Errorf("binding number %d: destination_type must be queue or exchange", i+1)
		}
		v.ExchangeDoubts[binding.Exchange] = fmt.Sprintf("it has a binding to %q, which the file does not declare", b.Destination)
	}
	return nil
}
