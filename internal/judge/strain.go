package judge

import (
	"dlxbench/result"
)

// Strain says how a judged run's load was too much for it, whatever its verdict; "" if it was not.
func Strain(run *result.Run) string {
	r := evidenceOf(run)
	switch {
	case r.Has(result.RateNotReached):
		return "the rate was not reached"
	case r.Has(result.BacklogGrowing):
		return "the backlog kept growing"
	case r.Has(result.RetryStorm):
		return "retries overloaded the dependency"
	case r.Good == nil:
		return ""
	case r.Has(result.OverflowRefused) && (r.Good.Refused > 0 || r.Good.Published == 0 && r.Messages.Refused > 0):
		return "a full queue refused publishes"
	}
	for _, c := range r.Consumers {
		if c.Good == nil || c.Good.Parked+c.Good.Dropped+c.Good.Lost == 0 {
			continue
		}
		switch {
		case c.OverCapacity > 0:
			return "the dependency turned good messages away"
		case r.moved(c.Queue, result.MoveExpired) > 0:
			return "good messages expired unread"
		case r.shedOnTheWayTo(c.Queue):
			return "a full queue shed good messages"
		}
	}
	return ""
}

// shedOnTheWayTo tells whether a consumed queue overflowed, or one in which its messages wait.
func (r evidence) shedOnTheWayTo(queue string) bool {
	for name, q := range r.Queues {
		if (name == queue || q.Role == result.RoleWait) && (r.moved(name, result.MoveMaxLen) > 0 || refusesWhenFull(q) && r.wasFull(name)) {
			return true
		}
	}
	return false
}

// Holds tells whether a judged run sustained its rate.
func Holds(run *result.Run) bool { return run.Verdict == result.Pass && Strain(run) == "" }
