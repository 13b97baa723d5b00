package definitions

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/advice"
	"dlxbench/internal/notation"
	"dlxbench/scenarios"
)

// loaded is the part of a plan's definitions that goes into the run's vhost.
type loaded struct {
	document Document
	reader   *vhostReader
}

// written has what an export leaves out of its lists, place for place.
type written struct {
	Queues, Bindings []struct{ Arguments verbatim }
	Policies         []struct{ Definition verbatim }
	Exchanges        []struct {
		Durable, Internal text
		AutoDelete        text `json:"auto_delete"`
		Arguments         verbatim
	}
}

// Loaded names the queues and exchanges that a plan's definitions declare; none if NewLive refuses them.
func Loaded(plan *scenarios.Plan) (queues, exchanges map[string]bool) {
	queues, exchanges = map[string]bool{}, map[string]bool{}
	chosen, _ := load(plan)
	for _, q := range chosen.document.Queues {
		queues[q.Name] = true
	}
	for _, e := range chosen.document.Exchanges {
		exchanges[e.Name] = true
	}
	return queues, exchanges
}

func load(plan *scenarios.Plan) (loaded, error) {
	if plan.Definitions == nil && plan.DefinitionsFile == "" {
		return loaded{reader: newExportReader(&export{}).vhost("")}, nil
	}
	name := cmp.Or(plan.DefinitionsFile, "definitions")
	e, err := decodeExport(name, plan.Definitions)
	if err != nil {
		return loaded{}, err
	}
	e.Parameters = nil // operator policies are not loaded, so they have no effect
	r := newExportReader(e)
	var chosen loaded
	if err = r.read(); err == nil {
		chosen.reader, err = r.choose(plan)
	}
	if err == nil {
		chosen.document, err = r.document(chosen.reader)
	}
	if err != nil {
		return loaded{}, fmt.Errorf("%s: %w", name, err)
	}
	return chosen, nil
}

// choose finds the one vhost that has queues or, of several, the one with those of the services.
func (r *exportReader) choose(plan *scenarios.Plan) (*vhostReader, error) {
	if len(r.vhosts) == 0 {
		return r.vhost(""), nil
	}
	names := slices.Sorted(maps.Keys(r.vhosts))
	for _, unfit := range []func(*vhostReader) bool{
		func(v *vhostReader) bool { return len(v.queues)+len(v.exchanges)+len(v.regular.byName) == 0 },
		func(v *vhostReader) bool { return len(v.queues) == 0 },
		func(v *vhostReader) bool {
			return slices.ContainsFunc(plan.Services, func(s scenarios.Service) bool { _, has := v.queues[s.Queue]; return !has })
		},
	} {
		if fit := slices.DeleteFunc(slices.Clone(names), func(name text) bool { return unfit(r.vhosts[name]) }); len(fit) > 0 {
			names = fit
		}
	}
	if len(names) > 1 {
		var shown []string
		for _, name := range names {
			shown = append(shown, string(name))
		}
		return nil, fmt.Errorf("%d vhosts fit (%s), and a run loads one; export only that, as from /api/definitions/VHOST", len(names), advice.Quoted(shown))
	}
	return r.vhosts[names[0]], nil
}

// reserved names are the broker's own, and cannot be declared.
func reserved(name text) bool { return strings.HasPrefix(string(name), "amq.") }

// document picks one vhost's objects, with their tables as they were written.
func (r *exportReader) document(v *vhostReader) (d Document, err error) {
	var w written
	for _, source := range r.sources {
		var more written
		if json.Unmarshal(source, &more) != nil {
			return d, errors.New("durable, auto_delete and internal must be true or false")
		}
		w.Queues, w.Exchanges = append(w.Queues, more.Queues...), append(w.Exchanges, more.Exchanges...)
		w.Bindings, w.Policies = append(w.Bindings, more.Bindings...), append(w.Policies, more.Policies...)
	}
	for i, e := range r.Policies {
		if r.vhost(e.VHost) != v {
			continue
		}
		p, definition := v.regular.byName[string(e.Name)], w.Policies[i].Definition
		maps.DeleteFunc(definition, func(key string, _ json.RawMessage) bool { return strings.HasPrefix(key, "federation-") })
		d.Policies = slices.DeleteFunc(d.Policies, func(earlier loadedPolicy) bool { return earlier.Name == p.name })
		if len(definition) == 0 {
			// The broker takes no empty policy. This one changes nothing, and still outranks others.
			definition = definition.with("alternate-exchange", "~none")
		}
		d.Policies = append(d.Policies, loadedPolicy{p.name, string(e.Pattern), p.applyTo, int64(p.priority), definition})
	}
	taken := map[bindingEnd]bool{}
	take := func(vhost, name text, isExchange bool) bool {
		end := bindingEnd{string(name), isExchange}
		if r.vhost(vhost) != v || name == "" || reserved(name) || taken[end] {
			return false
		}
		taken[end] = true
		return true
	}
	for i, e := range r.Exchanges {
		if !take(e.VHost, e.Name, true) {
			continue
		}
		own := w.Exchanges[i]
		durable, errDurable := notation.Bool(string(cmp.Or(own.Durable, "true")))
		autoDelete, errAutoDelete := notation.Bool(string(cmp.Or(own.AutoDelete, "false")))
		internal, errInternal := notation.Bool(string(cmp.Or(own.Internal, "false")))
		if cmp.Or(errDurable, errAutoDelete, errInternal) != nil {
			return d, fmt.Errorf("exchange %q: durable, auto_delete and internal must be true or false", e.Name)
		}
		kind := v.Plan.Exchanges[v.exchanges[string(e.Name)]].Type
		d.Exchanges = append(d.Exchanges, loadedExchange{string(e.Name), string(kind), durable, autoDelete, internal, own.Arguments})
	}
	for i, e := range r.Queues {
		if !take(e.VHost, e.Name, false) {
			continue
		}
		q, arguments := v.Plan.Queues[v.queues[string(e.Name)]], w.Queues[i].Arguments
		// An import reads the type from the arguments only.
		if arguments["x-queue-type"] == nil && (q.Type != scenarios.Classic || cmp.Or(v.defaultType, q.Type) != q.Type) {
			arguments = arguments.with("x-queue-type", string(q.Type))
		}
		d.Queues = append(d.Queues, loadedQueue{q.Name, q.Durable, q.AutoDelete, arguments})
	}
	for i, b := range r.Bindings {
		kind, exchanges := strings.ToLower(string(cmp.Or(b.DestinationType, "queue"))), []text{b.Source}
		if kind == "exchange" {
			exchanges = append(exchanges, b.Destination)
		}
		// An export has the bindings of exclusive queues and of plugins' exchanges, but not those themselves.
		absent := func(name text) bool { return name == "" || reserved(name) && standardExchange(name) == nil }
		if r.vhost(b.VHost) != v || kind == "queue" && !taken[bindingEnd{string(b.Destination), false}] || slices.ContainsFunc(exchanges, absent) {
			continue
		}
		for _, name := range exchanges {
			if v.Unlisted[string(name)] {
				return d, fmt.Errorf("binding number %d names exchange %q, which the file does not declare; add it to exchanges", i+1, name)
			}
		}
		d.Bindings = append(d.Bindings, loadedBinding{string(b.Source), string(b.Destination), kind, string(b.RoutingKey), w.Bindings[i].Arguments})
	}
	return d, nil
}

// addTo declares the loaded objects. The scenario may name them too, for a role or a binding, but may not contradict them.
func (c loaded) addTo(l *Live, plan *scenarios.Plan) error {
	const both = "%s: %s %q has other settings in the scenario; state them in one place"
	for _, e := range c.document.Exchanges {
		at, stated := l.exchangeAt[e.Name]
		stated = stated && (len(l.exchanges[at].declared.Arguments) > 0 || string(l.exchanges[at].Type) != e.Type)
		if l.DeclareExchange(e.Name, e.Type, amqp.Table(e.Arguments.fields())) && stated {
			return fmt.Errorf(both, plan.DefinitionsFile, "exchange", e.Name)
		}
	}
	for _, q := range c.document.Queues {
		at, stated := l.queueAt[q.Name]
		stated = stated && len(l.queues[at].declared.Arguments) > 0
		if l.DeclareQueue(q.Name, q.Durable, false, q.AutoDelete, amqp.Table(q.Arguments.fields())) && stated {
			return fmt.Errorf(both, plan.DefinitionsFile, "queue", q.Name)
		}
	}
	for _, b := range c.document.Bindings {
		l.Bind(b.Source, b.Destination, b.DestinationType == "exchange", b.RoutingKey, amqp.Table(b.Arguments.fields()))
	}
	return nil
}
