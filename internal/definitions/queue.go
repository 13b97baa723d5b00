package definitions

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"dlxbench/internal/notation"
	"dlxbench/scenarios"
)

// resolveQueue folds a queue's arguments and policies into what the broker does with it. An
// argument that has no effect stays in Arguments.
func (v *vhostReader) resolveQueue(e exportedQueue) (scenarios.Queue, error) {
	q := scenarios.Queue{Name: string(e.Name)}
	var errDurable, errAutoDelete error
	q.Durable, errDurable = notation.Bool(string(cmp.Or(e.Durable, "true")))
	q.AutoDelete, errAutoDelete = notation.Bool(string(cmp.Or(e.AutoDelete, "false")))
	if errDurable != nil || errAutoDelete != nil {
		return q, errors.New("durable and auto_delete must be true or false")
	}
	s := settings{arguments: e.Arguments}
	q.Type = cmp.Or(queueType(valueOf(s.word("queue-type", false))), queueType(string(e.Type)))
	if q.Type == "" && q.Durable && !q.AutoDelete { // the vhost's default skips a queue that only classic can be
		q.Type = v.defaultType
	}
	q.Type = cmp.Or(q.Type, scenarios.Classic)
	if q.Type == scenarios.Classic {
		q.MaxPriority = int(min(valueOf(s.limit("max-priority", 0)), math.MaxUint8))
	}

	to := v.subject(q.Type)
	regular, operator := v.regular.choose(q.Name, to), v.operator.choose(q.Name, to)
	s.regular, s.operator = regular.policy, operator.policy
	doubt := regular.doubt
	switch q.Type {
	case scenarios.Classic, scenarios.Quorum:
		s.apply(&q)
		v.applyTimers(&s, &q)
		if shadow, found := regular.shadow(); found && q.DeadLetter == nil && doubt == "" {
			v.Shadows[q.Name] = shadow
		}
	case Stream:
	default:
		doubt = fmt.Sprintf("its type %q comes from a plugin", q.Type)
	}
	if doubt = cmp.Or(doubt, operator.doubt); doubt != "" {
		v.QueueDoubts[q.Name] = doubt
	}
	if len(s.used) > 0 {
		v.Policies[q.Name] = s.used
	}
	q.Arguments = s.arguments.table()
	return q, s.err
}

func (v *vhostReader) subject(kind scenarios.QueueType) subject {
	return subject{kind, v.release.UnsupportedPolicyKeys(string(kind))}
}

// settings are the three sources of a queue's behaviour.
type settings struct {
	arguments         fields
	regular, operator policy
	used              []string // the policies that won a key
	err               error
}

// apply follows rabbit_amqqueue_process:process_args_policy and rabbit_quorum_queue:ra_machine_config.
func (s *settings) apply(q *scenarios.Queue) {
	quorum := q.Type == scenarios.Quorum
	q.TTL = milliseconds(s.limit("message-ttl", 0))
	q.Expires = valueOf(milliseconds(s.limit("expires", 0)))
	q.MaxLength, q.MaxBytes = s.limit("max-length", 0), s.limit("max-length-bytes", 0)
	q.Overflow = scenarios.Overflow(valueOf(s.word("overflow", quorum)))
	if !slices.Contains([]scenarios.Overflow{"", scenarios.DropHead, scenarios.RejectPublish, scenarios.RejectPublishDLX}, q.Overflow) {
		s.err = fmt.Errorf("overflow must be %s, %s or %s", scenarios.DropHead, scenarios.RejectPublish, scenarios.RejectPublishDLX)
	}
	if quorum {
		if q.DeliveryLimit = s.limit("delivery-limit", math.MinInt64); valueOf(q.DeliveryLimit) < 0 {
			*q.DeliveryLimit = -1
		}
		if q.Overflow == scenarios.RejectPublishDLX {
			q.Overflow = scenarios.DropHead
		}
	}
	if q.DeadLetter = s.deadLetter(); q.DeadLetter != nil && quorum && q.Overflow == scenarios.RejectPublish {
		q.DeadLetter.AtLeastOnce = valueOf(s.word("dead-letter-strategy", false)) == "at-least-once"
	}
}

func (s *settings) deadLetter() *scenarios.DeadLetter {
	exchange := s.word("dead-letter-exchange", false)
	if exchange == nil {
		return nil
	}
	return &scenarios.DeadLetter{Exchange: *exchange, Key: s.word("dead-letter-routing-key", false)}
}

// offer is a value for a key from a policy, or from the queue's argument if that is nil.
type offer struct {
	value any
	from  *policy
}

// offers takes a key's argument, and lists it before the operator's and the regular policy's values.
func (s *settings) offers(key string) []offer {
	all := []offer{{s.arguments["x-"+key], nil}, {s.operator.definition[key], &s.operator}, {s.regular.definition[key], &s.regular}}
	delete(s.arguments, "x-"+key)
	return slices.DeleteFunc(all, func(o offer) bool { return o.value == nil })
}

func (s *settings) credit(o offer) {
	if o.from != nil && !slices.Contains(s.used, o.from.name) {
		s.used = append(s.used, o.from.name)
	}
}

// word resolves a key for which one source overrules the others.
func (s *settings) word(key string, policyWins bool) *string {
	offers := s.offers(key)
	if len(offers) == 0 {
		return nil
	}
	winner := offers[0]
	if policyWins && winner.from == nil && len(offers) > 1 {
		winner = offers[1]
	}
	s.credit(winner)
	return new(fmt.Sprint(winner.value))
}

// limit resolves a key for which the lowest value wins. A negative one is no limit, and loses.
func (s *settings) limit(key string, least int64) (lowest *int64) {
	var winner offer
	for _, o := range s.offers(key) {
		f, ok := notation.Number(fmt.Sprint(o.value))
		if !ok || f != math.Trunc(f) || f < float64(least) {
			where := "x-" + key
			if o.from != nil {
				where = fmt.Sprintf("%s of policy %q", key, o.from.name)
			}
			s.err = fmt.Errorf("%s must be a whole number with no unit, such as 1000", where)
			return nil
		}
		if n := int64(max(-1, min(f, 1<<62))); lowest == nil || n >= 0 && (*lowest < 0 || n < *lowest) {
			lowest, winner = &n, o
		}
	}
	s.credit(winner)
	return lowest
}

func milliseconds(n *int64) *time.Duration {
	if n == nil {
		return nil
	}
	const longest = 10 * 365 * 24 * time.Hour // the most that the broker accepts
	return new(time.Duration(min(*n, longest.Milliseconds())) * time.Millisecond)
}

func valueOf[T any](p *T) (value T) {
	if p != nil {
		return *p
	}
	return value
}
