package scenarios

import (
	"fmt"
	"strconv"

	"go.yaml.in/yaml/v4"
)

// YAML writes the plan as a scenario with its strategies and defaults spelled
// out. It parses back to the same plan.
func (p *Plan) YAML() string { return dump(p.document()) }

func dump(doc any, options ...yaml.Option) string {
	text, err := yaml.Dump(doc, append(options, yaml.WithIndent(2), yaml.WithLineWidth(-1))...)
	if err != nil {
		// Only a Table value outside its documented types gets here.
		return fmt.Sprintf("# this plan cannot be written: %q\n", err)
	}
	return string(text)
}

func (p *Plan) document() document {
	w := writer{queues: p.queueNames(), open: len(p.Services) > 0}
	doc := document{
		Name: name(p.Name), Description: p.Description, Duration: duration(p.Duration), Warmup: duration(p.Warmup),
		Drain: new(duration(p.Drain)), Seed: &p.Seed, MaxBacklog: byteSize(p.MaxBacklog), Expect: p.Expect, Definitions: p.DefinitionsFile,
	}
	for _, code := range p.Allow {
		doc.Allow = append(doc.Allow, name(code))
	}
	for _, e := range p.Exchanges {
		d := exchangeDoc{Type: e.Type, Bind: w.bindings(e.Bind), Arguments: table(e.Arguments)}
		if e.Alternate != "" {
			d.Alternate = new(exchangeName(e.Alternate))
		}
		doc.Exchanges.add(e.Name, d)
	}
	for _, q := range p.Queues {
		doc.Queues.add(q.Name, w.queue(q))
	}
	for _, pub := range p.Publishers {
		doc.Publishers.add(pub.Name, w.publisher(pub))
	}
	for _, c := range p.Consumers {
		doc.Consumers.add(c.Name, w.consumer(c))
	}
	for _, s := range p.Services {
		doc.Services.add(s.Name, w.service(s))
	}
	for _, f := range p.Faults {
		doc.Faults = append(doc.Faults, w.fault(f))
		if f.Node > 1 {
			doc.Nodes = max(doc.Nodes, f.Node)
		}
	}
	for _, r := range p.Replays {
		doc.Replays.add(r.Name, replayDoc{
			From: name(r.From), To: w.target(r.To.Exchange, &r.To.Key), At: duration(r.At), Rate: rate(r.Rate), Headers: wordIf(r.CopyHeaders, "copy"),
		})
	}
	for _, text := range p.Checks {
		doc.Checks = append(doc.Checks, w.check(text))
	}
	if p.Variant != defaultVariant && p.Variant != "" {
		doc.Variants.add(p.Variant, struct{}{})
	}
	return doc
}

// writer turns the parts of a plan back into those of a document.
type writer struct {
	queues map[string]bool
	open   bool // as in builder
}

// knows tells whether the document may name a queue.
func (w writer) knows(queue string) bool { return w.queues[queue] || w.open && checkName(queue) == nil }

func (writer) bindings(bindings []Binding) []bindingDoc {
	var docs []bindingDoc
	for _, b := range bindings {
		docs = append(docs, bindingDoc{Exchange: exchangeName(b.Exchange), Key: routingKey(b.Key), Arguments: table(b.Arguments)})
	}
	return docs
}

func (w writer) target(exchange string, key *string) targetDoc {
	if exchange == DefaultExchange && key != nil && w.knows(*key) {
		return targetDoc{Queue: name(*key)}
	}
	return targetDoc{Exchange: new(exchangeName(exchange)), Key: (*routingKey)(key)}
}

func (w writer) queue(q Queue) queueDoc {
	d := queueDoc{
		Type: q.Type, Durable: &q.Durable, Exclusive: q.Exclusive, AutoDelete: q.AutoDelete, Role: q.Role,
		TTL: optional[millis](q.TTL), Expires: millis(q.Expires),
		MaxLength: q.MaxLength, MaxBytes: optional[byteSize](q.MaxBytes), Overflow: q.Overflow,
		DeliveryLimit: q.DeliveryLimit, MaxPriority: q.MaxPriority, ConsumerTimeout: millis(q.ConsumerTimeout),
		Bind: w.bindings(q.Bind), Arguments: table(q.Arguments),
	}
	if r := q.DelayedRetry; r != nil {
		d.DelayedRetry = &delayedRetryDoc{Type: r.Type, Min: millis(r.Min), Max: millis(r.Max)}
	}
	if dl := q.DeadLetter; dl != nil {
		to := w.target(dl.Exchange, dl.Key)
		d.DeadLetter = &deadLetterDoc{Queue: to.Queue, Exchange: to.Exchange, Key: to.Key, AtLeastOnce: dl.AtLeastOnce}
	}
	return d
}

func (w writer) publisher(p Publisher) publisherDoc {
	d := publisherDoc{
		To: w.target(p.To.Exchange, &p.To.Key), Rate: pace(p.Rate), Arrivals: wordIf(p.Poisson, "poisson"),
		Messages: p.Messages, Count: p.Count, InFlight: p.InFlight,
		Size: each[byteSize](p.Size), Expiration: each[millis](p.Expiration), Priority: each[int](p.Priority),
		Persistent: &p.Persistent, Headers: table(p.Headers),
	}
	if d.Body = p.BodyFile; d.Body != "" || p.Template != nil {
		d.Size = nil
	}
	w.message(&d, &p)
	if p.Max {
		d.Rate = flatOut
	}
	for _, s := range p.Stages {
		stage := stageDoc{For: duration(s.For), Rate: new(rate(s.From))}
		if s.To != s.From {
			stage.RampTo = new(rate(s.To))
		}
		d.Stages = append(d.Stages, stage)
	}
	return d
}

func (w writer) consumer(c Consumer) consumerDoc {
	d := consumerDoc{
		Queue: name(c.Queue), Count: c.Count, Prefetch: c.Prefetch, Work: w.work(c.Work, c.Spread), Ack: wordIf(c.AutoAck, "auto"),
		Fail:      w.failures(c.Fail),
		OnFailure: &onFailureDoc{Label: name(c.Strategy), Counter: c.OnFailure.Counter},
	}
	for _, s := range c.OnFailure.Steps {
		step := stepDoc{
			Times: s.Times, Do: s.Do, With: wordIf(s.WithReject, "reject"),
			Expiration: optional[millis](s.Expiration), Jitter: share(s.Jitter),
			Headers: wordIf(s.DropHeaders, "drop"), Order: wordIf(s.AckFirst, "ack-first"), Declare: s.Declare, For: duration(s.For),
		}
		if s.Do == Republish {
			step.To = new(w.target(s.To.Exchange, &s.To.Key))
		}
		d.OnFailure.Steps = append(d.OnFailure.Steps, step)
	}
	return d
}

func (writer) failures(f Fail) failDoc {
	return failDoc{Poison: share(f.Poison), Transient: share(f.Transient), Times: f.Times, Random: share(f.Random), OverCapacity: rate(f.OverCapacity)}
}

func (w writer) fault(f Fault) faultDoc {
	d := faultDoc{
		At: duration(f.At), Do: f.Do, For: duration(f.For), Every: duration(f.Every), Target: f.Group,
		Work: w.work(f.Work, f.Spread), Delay: duration(f.Delay), Command: f.Command, Undo: f.Undo,
		Path: f.Path, Point: f.Point, Attempt: f.Attempt,
	}
	switch {
	case f.LeaderOf != "":
		d.Target = leaderPrefix + f.LeaderOf
	case f.Node > 0:
		d.Target = strconv.Itoa(f.Node)
	}
	return d
}

// wordIf leaves a keyword out unless it differs from the default.
func wordIf(set bool, word string) string {
	if set {
		return word
	}
	return ""
}
