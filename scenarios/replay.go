package scenarios

import "time"

func (b *builder) addReplay(name string, d *replayDoc) {
	r := Replay{
		Name: name, From: string(d.From), To: b.target(&d.To),
		At: b.clockTime(time.Duration(d.At)), Rate: float64(d.Rate), CopyHeaders: d.Headers == "copy",
	}
	if slot := b.useQueue(r.From, d.at("from")); slot != nil && b.plan.Queues[slot.index].Exclusive {
		b.fail(d.at("from"), "replay %q: exclusive queue %q belongs to one connection; remove exclusive", name, r.From)
	}
	b.checkStart("replay "+name, r.At, d.at("at"))
	b.plan.Replays = append(b.plan.Replays, r)
}
