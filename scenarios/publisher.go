package scenarios

import (
	"cmp"
	"time"
)

func (b *builder) addPublisher(name string, d *publisherDoc) {
	p := Publisher{
		Name:       name,
		To:         b.target(&d.To),
		Max:        d.Rate == flatOut,
		Rate:       float64(max(d.Rate, 0)),
		Stages:     b.stages(d.Stages),
		Poisson:    d.Arrivals == "poisson",
		Messages:   d.Messages,
		Count:      cmp.Or(d.Count, 1),
		InFlight:   cmp.Or(d.InFlight, defaultInFlight),
		Size:       each[int](d.Size),
		Priority:   each[uint8](d.Priority),
		Persistent: valueOr(d.Persistent, true),
		Headers:    Table(d.Headers),
	}
	for _, expiration := range d.Expiration {
		p.Expiration = append(p.Expiration, b.brokerTime(time.Duration(expiration), &d.origin, "expiration"))
	}
	if p.Size == nil {
		p.Size = []int{defaultSize}
	}
	if d.Body != "" {
		b.readBody(&p, d)
	}
	b.addMessage(&p, d)
	switch {
	case d.has("rate") && d.has("stages"):
		b.fail(blame(d.at("rate"), d.at("stages")), "publisher %q has both rate and stages; keep one (null removes a key)", name)
	case !d.has("rate") && !d.has("stages"):
		b.fail(d.start, "publisher %q has no rate; add rate: 1000, rate: max or stages", name)
	case p.Max && p.Poisson:
		b.fail(blame(d.at("arrivals"), d.at("rate")), "publisher %q: rate: max has no schedule to make poisson; give a number", name)
	case b.plan.Duration == 0 && p.Messages == 0 && p.Stages == nil:
		b.fail(d.start, "publisher %q never ends; give it messages, or give the scenario a duration", name)
	case p.Headers["CC"] != nil || p.Headers["BCC"] != nil:
		b.fail(d.at("headers"), "publisher %q: the broker routes by the headers CC and BCC; use bindings to copy a message", name)
	}
	b.plan.Publishers = append(b.plan.Publishers, p)
}

// stages starts a ramp at its own rate if it has one, else where the stage before ended.
func (b *builder) stages(docs []stageDoc) []Stage {
	var out []Stage
	var current rate
	var total time.Duration
	for _, d := range docs {
		if d.Rate == nil && d.RampTo == nil {
			b.fail(d.start, "this stage has no rate; add rate or ramp_to")
		}
		if total += time.Duration(d.For); total > MaxDuration {
			b.fail(d.at("for"), "the stages last more than 8760h; shorten them")
		}
		from := valueOr(d.Rate, current)
		current = valueOr(d.RampTo, from)
		out = append(out, Stage{For: b.clockTime(time.Duration(d.For)), From: float64(from), To: float64(current)})
	}
	return out
}
