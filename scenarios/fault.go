package scenarios

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

const leaderPrefix = "leader:"

// faultRule says which keys a kind of fault takes beside do, at, for and every.
type faultRule struct {
	required, optional []string
	without            []string                          // of for and every, those that it does not take
	aim                func(*builder, *Fault, *faultDoc) // reads target; nil if there is none
}

var faultRules = map[FaultKind]faultRule{
	ConsumerCrash:    {aim: (*builder).aimAtHandlers},
	ConsumerStop:     {aim: (*builder).aimAtProcesses},
	CrashPoint:       {aim: (*builder).aimAtProcesses, required: []string{"path", "point"}, optional: []string{"attempt"}, without: []string{"for", "every"}},
	ChannelClose:     {aim: (*builder).aimAtServices, without: []string{"for"}},
	ConsumerPause:    {aim: (*builder).aimAtHandlers, required: []string{"for"}},
	ConsumerSlow:     {aim: (*builder).aimAtConsumers, required: []string{"for", "work"}},
	DependencyOutage: {aim: (*builder).aimAtConsumers, required: []string{"for"}},
	ConnectionCut:    {aim: (*builder).aimAtClients},
	NetworkStall:     {aim: (*builder).aimAtClients, required: []string{"for"}},
	NetworkDelay:     {aim: (*builder).aimAtClients, required: []string{"for", "delay"}},
	BrokerKill:       {aim: (*builder).aimAtNode},
	BrokerRestart:    {aim: (*builder).aimAtNode},
	BrokerFreeze:     {aim: (*builder).aimAtNode, required: []string{"for"}},
	MemoryAlarm:      {aim: (*builder).aimAtNode, required: []string{"for"}},
	Exec:             {required: []string{"command"}, optional: []string{"undo"}},
}

var faultExamples = map[string]string{"for": "5s", "work": "50ms", "delay": "20ms", "command": "[PROGRAM, ARGUMENT]", "path": "success", "point": "before-ack"}

func (r faultRule) takes(key string) bool {
	return key == "target" && r.aim != nil ||
		slices.Contains(slices.Concat([]string{"do", "at", "for", "every"}, r.required, r.optional), key) && !slices.Contains(r.without, key)
}

func (b *builder) addFault(d *faultDoc) {
	f := Fault{
		Do: d.Do, At: b.clockTime(time.Duration(d.At)), For: b.clockTime(time.Duration(d.For)), Every: b.clockTime(time.Duration(d.Every)),
		Work: d.Work.mean(), Spread: d.Work.spread(), Delay: time.Duration(d.Delay), Command: d.Command, Undo: d.Undo,
		Path: d.Path, Point: d.Point, Attempt: d.Attempt,
	}
	rule := faultRules[f.Do]
	for _, given := range d.given {
		if !rule.takes(given.key) {
			b.fail(blame(given.at, d.at("do")), "%s takes no %s; remove it", f.Do, given.key)
		}
	}
	for _, key := range rule.required {
		if !d.has(key) {
			b.fail(d.at("do"), "%s needs the key %s; add one such as %s: %s", f.Do, key, key, faultExamples[key])
		}
	}
	if f.Do == Exec {
		b.checkExec(&f, d)
	}
	if rule.aim != nil {
		rule.aim(b, &f, d)
	}
	b.checkStart(string(f.Do), f.At, d.at("at"))
	b.checkRepeats(&f, d)
	b.plan.Faults = append(b.plan.Faults, f)
}

func (b *builder) checkProgram(words []string, from *origin, key string) {
	if len(words) > 0 && words[0] == "" {
		b.fail(from.at(key), "%s: the program's name is empty; write [PROGRAM, ARGUMENT, ...]", key)
	}
}

func (b *builder) checkExec(f *Fault, d *faultDoc) {
	b.checkProgram(f.Command, &d.origin, "command")
	b.checkProgram(f.Undo, &d.origin, "undo")
	switch {
	case f.Undo != nil && f.For == 0:
		b.fail(d.at("undo"), "exec with undo needs the key for, which says when to undo; add one such as for: 5s")
	case !b.allowExec:
		b.fail(d.at("do"), "exec runs a program on this machine; read its command and undo, then pass --allow-exec")
	}
}

// checkStart refuses what would begin after the run has ended.
func (b *builder) checkStart(what string, start time.Duration, at line) {
	if publishing, known := b.plan.publishingTime(); known && start >= publishing+b.plan.Drain {
		b.fail(at, "%s at %s would never happen: the run ends by %s (%s of publishing, then %s of drain); move it earlier, or lengthen the run",
			what, start, publishing+b.plan.Drain, publishing, b.plan.Drain)
	}
}

func (b *builder) checkRepeats(f *Fault, d *faultDoc) {
	publishing, known := b.plan.publishingTime()
	times := int64(1)
	switch {
	case f.Every == 0:
	case f.Every <= f.For:
		b.fail(blame(d.at("every"), d.at("for")), "every: %s is not longer than for: %s, so the fault would never end; raise every", time.Duration(d.Every), time.Duration(d.For))
	case !known:
		b.fail(d.at("every"), "every repeats while publishers send, and rate: max does not say how long that is; give the scenario a duration")
	case f.At >= publishing:
		b.fail(d.at("every"), "every repeats while publishers send, and they stop at %s; move at earlier, or remove every", publishing)
	default:
		times += int64((publishing - f.At - 1) / f.Every)
	}
	if b.occurrences += times; b.occurrences > maxFaults {
		b.fail(d.at("every"), "faults would strike %d times; the limit is %d in a run, so raise every", b.occurrences, maxFaults)
	}
}

// publishingTime is how long publishers are scheduled to send; it is not known if only the broker's speed decides.
func (p *Plan) publishingTime() (longest time.Duration, known bool) {
	if p.Duration > 0 {
		return p.Duration, true
	}
	for _, pub := range p.Publishers {
		if pub.Max {
			return 0, false
		}
		var length time.Duration
		for _, stage := range pub.Stages {
			length += stage.For
		}
		if pub.Rate > 0 {
			length = time.Duration(min(float64(pub.Messages)/pub.Rate*float64(time.Second), float64(MaxDuration)))
		}
		longest = max(longest, length)
	}
	return longest, true
}

// groups counts services among the consumers.
func (p *Plan) groups() (publishers, consumers []string) {
	for _, pub := range p.Publishers {
		publishers = append(publishers, pub.Name)
	}
	for _, c := range p.Consumers {
		consumers = append(consumers, c.Name)
	}
	services, _ := p.serviceNames()
	return publishers, append(consumers, services...)
}

func (b *builder) aimAtConsumers(f *Fault, d *faultDoc) {
	_, consumers := b.plan.groups()
	if len(consumers) == 0 {
		b.fail(d.at("do"), "%s needs consumers, and the scenario has none; add some, or remove the fault", f.Do)
	}
	b.aimAtGroup(f, d, "consumer", consumers)
}

func (b *builder) aimAtClients(f *Fault, d *faultDoc) {
	publishers, consumers := b.plan.groups()
	b.aimAtGroup(f, d, "publisher or consumer", append(publishers, consumers...))
}

func (b *builder) aimAtGroup(f *Fault, d *faultDoc, kind string, groups []string) {
	if f.Group = d.Target; d.has("target") && !slices.Contains(groups, f.Group) {
		b.fail(d.at("target"), "target: %s takes a %s group, and %q is not one; %s", f.Do, kind, excerpt(f.Group), suggest(f.Group, groups))
	}
}

func (b *builder) aimAtNode(f *Fault, d *faultDoc) {
	if b.nodes == 0 {
		b.fail(d.at("do"), "%s needs a broker that dlxbench started; leave out --url and DLXBENCH_URL, or break your own broker with do: exec", f.Do)
	}
	at := d.at("target")
	queue, leader := strings.CutPrefix(d.Target, leaderPrefix)
	node, err := strconv.Atoi(d.Target)
	switch {
	case !d.has("target"):
		f.Node = 1
	case leader:
		f.LeaderOf = strings.TrimSpace(queue)
		if slot := b.useQueue(f.LeaderOf, at); f.LeaderOf == "" {
			b.fail(at, "target: no queue follows leader:; write one such as leader:orders")
		} else if slot != nil && b.plan.Queues[slot.index].Type != Quorum {
			b.fail(at, "target: classic queue %q has no leader; give it type: quorum, or target a node by its number", f.LeaderOf)
		}
	case err != nil || node < 1:
		var known []string
		for _, name := range slices.Sorted(maps.Keys(b.queues)) {
			if b.plan.Queues[b.queues[name].index].Type == Quorum {
				known = append(known, leaderPrefix+name)
			}
		}
		hint := "write one such as target: 1"
		if len(known) > 0 {
			hint = suggest(leaderPrefix+d.Target, known)
		}
		b.fail(at, "target: %s takes a node number from 1 or leader:QUEUE, and %q is neither; %s", f.Do, excerpt(d.Target), hint)
	case node > b.nodes:
		b.fail(at, "target: there is no node %d in a broker of %d; pass --nodes %d, or target a lower one", node, b.nodes, node)
	default:
		f.Node = node
	}
}
