package await

import (
	"sync"
	"testing"
	"time"
)

func TestTimersFireAndNeverEarlyWithOrWithoutAnAlarm(t *testing.T) {
	timers := make([]Timer, cap(alarms)+50)
	var all sync.WaitGroup
	for i := range timers {
		all.Go(func() {
			timers[i].At(time.Now().Add(time.Hour), 0)
			for _, in := range []time.Duration{300 * time.Microsecond, -time.Second, 2 * time.Millisecond} {
				at := time.Now().Add(in)
				if <-timers[i].At(at, 0); time.Now().Before(at) {
					t.Errorf("a timer for %v fired early", in)
				}
			}
		})
	}
	if all.Wait(); len(alarms) != cap(alarms) {
		t.Errorf("%d timers took %d alarms, of %d", len(timers), len(alarms), cap(alarms))
	}
	for i := range timers {
		timers[i].Release()
	}
	if len(alarms) != 0 {
		t.Errorf("%d alarms were not given back", len(alarms))
	}
}

// BenchmarkLateness compares how late a sleep of 0.3 ms ends, with an alarm and without.
func BenchmarkLateness(b *testing.B) {
	for name, slack := range map[string]time.Duration{"alarm": 0, "go": Never} {
		b.Run(name, func(b *testing.B) {
			var timer Timer
			defer timer.Release()
			var late time.Duration
			for b.Loop() {
				at := time.Now().Add(300 * time.Microsecond)
				<-timer.At(at, slack)
				late += time.Since(at)
			}
			b.ReportMetric(float64(late.Microseconds())/float64(b.N), "µs-late")
		})
	}
}
