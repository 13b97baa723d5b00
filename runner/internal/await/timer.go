package await

import "time"

// goStep is the shortest sleep of an idle Go process on Linux.
const goStep = time.Millisecond

// Timer fires on time, where Go's own may be a millisecond late. Only one goroutine may use it.
type Timer struct {
	timer *time.Timer
	alarm alarm
	armed time.Time
}

// At fires at a time. It takes any wake-up of the process within slack after it, and else causes one.
func (t *Timer) At(at time.Time, slack time.Duration) <-chan time.Time {
	if t.timer == nil {
		t.timer = time.NewTimer(Never)
	}
	t.timer.Reset(time.Until(at))
	if latest := at.Add(slack); slack < goStep && !latest.Equal(t.armed) {
		t.armed = latest
		t.alarm.set(time.Until(latest))
	}
	return t.timer.C
}

// Release gives back what the timer holds of the system's. It can be used again.
func (t *Timer) Release() {
	t.alarm.release()
	t.armed = time.Time{}
}
