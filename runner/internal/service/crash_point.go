package service

import (
	"fmt"
	"slices"
	"time"

	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
	"dlxbench/runner/internal/proxy"
	"dlxbench/scenarios"
)

const (
	// withholdFor is how long a service has to ack after a publish that is never confirmed.
	withholdFor = time.Second
	// leastCall is how long a call of the dependency lasts before a crash point strikes, so that an early ack has come.
	leastCall  = 100 * time.Millisecond
	mostFrames = 16
)

// crashPoints are the faults that wait for a message to reach an exact step.
type crashPoints struct {
	armed       []armedPoint
	stories     map[proxy.Token]*story
	struck      []*story
	withholding *visit // whose publish is
}

type armedPoint struct {
	*scenarios.Fault
	struck func()
}

// story is what has passed for one message since its delivery.
type story struct {
	frames []string
	point  *scenarios.Fault // that struck it
	visit  *visit
	// ackedFirst and failed are as they were at the strike.
	ackedFirst, failed bool
	successes          int
	survived           bool // it has been delivered again
}

// follow begins the story of a delivery, or goes on with that of a message that has been struck.
func (v *visit) follow(m *proxy.Message, autoAck bool) {
	if v.story, v.redelivered = v.points.stories[v.token], m.Redelivered; v.story != nil {
		v.story.survived = true
	} else if len(v.points.armed) > 0 {
		v.story = &story{visit: v}
	}
	if v.story == nil {
		return
	}
	frame := "basic.deliver from " + v.queue.Name
	if autoAck {
		frame += ", acked by the broker itself (auto-ack)"
	} else if m.Redelivered {
		frame += ", redelivered"
	}
	v.tell(frame)
}

func (v *visit) tell(frame string) {
	if v.story != nil && len(v.story.frames) < mostFrames {
		v.story.frames = append(v.story.frames, frame)
	}
}

// armedAt finds the crash point that this visit has reached. A message is struck again only on its redelivery.
func (v *visit) armedAt(point scenarios.Point) int {
	if v.story == nil || v.to == nil || v.to.struck || v.points.withholding != nil {
		return -1
	}
	attempt, path := v.Attempt, scenarios.SuccessPath
	if !v.tried {
		attempt = v.report.Attempts(&v.Message) + 1
	}
	if v.Draws().Poison(v.Fail.Poison) {
		path = scenarios.ParkPath
	} else if v.Draws().Fails(&v.Fail, attempt) {
		path = scenarios.RetryPath
	}
	return slices.IndexFunc(v.points.armed, func(f armedPoint) bool {
		onPath := f.Path == path && v.story.point == nil || f.Path == scenarios.RedeliveryPath && v.redelivered && !v.tried && !v.Processed()
		return f.Point == point && onPath && (f.Attempt == 0 || int64(f.Attempt) == attempt)
	})
}

func (v *visit) claim(point scenarios.Point) bool {
	i := v.armedAt(point)
	if i < 0 {
		return false
	}
	if earlier := v.story; earlier.point != nil {
		v.story = &story{visit: v, frames: slices.Clone(earlier.frames), successes: earlier.successes}
	}
	s, points := v.story, &v.points
	s.point, s.ackedFirst, s.failed = points.armed[i].Fault, v.settled || point == scenarios.AfterAck || point == scenarios.AfterReject, v.doomed() || point == scenarios.AfterReject
	points.armed[i].struck()
	points.armed, points.struck, points.stories[v.token] = slices.Delete(points.armed, i, i+1), append(points.struck, s), s
	return true
}

// strikes ends the process if a crash point waits here. unsent describes a frame that then goes no further.
func (v *visit) strikes(point scenarios.Point, unsent string) bool {
	if !v.claim(point) {
		return false
	}
	if unsent != "" {
		v.tell(unsent)
	}
	v.kill()
	return true
}

func (v *visit) kill() {
	v.tell("the process is killed")
	v.to.struck = true
	v.to.kill()
}

// atPublish tries the crash points around a publish.
func (v *visit) atPublish(m *proxy.Message, returns, confirmed bool) proxy.Verdict {
	if v.story == nil {
		return proxy.Pass
	}
	frame := fmt.Sprintf("basic.publish to exchange %q with key %q", m.Exchange, m.Key)
	if !confirmed {
		frame += ", without confirms"
	}
	switch {
	case returns && v.Draws().Poison(v.Fail.Poison): // it is not being parked yet
	case v.strikes(scenarios.BeforePublish, frame+", not forwarded"):
		return proxy.CutBefore
	case v.doomed() && v.claim(scenarios.WithheldPublish):
		v.tell(frame + ", withheld")
		if v.points.withholding = v; v.settled {
			v.endWithholding()
		} else {
			time.AfterFunc(withholdFor, func() { v.to.locked(v.endWithholding) })
		}
		return proxy.Withhold
	default:
		if v.tell(frame); v.strikes(scenarios.AfterPublish, "") {
			return proxy.CutAfter
		}
		return proxy.Pass
	}
	v.tell(frame)
	return proxy.Pass
}

// endWithholding frees a service that rightly still waits for its confirm. One that has acked is
// ended at once, or it would use up the messages that the other points wait for.
func (v *visit) endWithholding() {
	if v.points.withholding != v {
		return
	}
	if v.points.withholding = nil; !v.frozen && v.to.life == v.life {
		v.kill()
	}
}

func (t *tracker) strikesMade() (strikes []result.Strike) {
	for _, s := range t.points.struck {
		fate := t.report.FateOf(&s.visit.Message)
		strike := result.Strike{Path: string(s.point.Path), Point: string(s.point.Point), Frames: s.frames, Fate: fate.String(), Twice: s.successes > 1}
		switch {
		case s.survived || fate != ledger.IsLost && fate != ledger.IsDropped:
		case s.ackedFirst && !s.failed:
			strike.Cause = result.AckBeforeDone
		case s.ackedFirst && t.totals.Republishes.AfterAck > 0 || s.point.Point == scenarios.BeforePublish:
			strike.Cause = result.AckBeforeRepublish
		case s.point.Point == scenarios.WithheldPublish:
			strike.Cause = result.UnconfirmedRepublish
		}
		// Poison that the service never parks was not lost to the crash.
		if fate == ledger.IsDropped && s.point.Path == scenarios.ParkPath && len(t.unproven) > 0 {
			strike.Cause = ""
		}
		strikes = append(strikes, strike)
	}
	return strikes
}
