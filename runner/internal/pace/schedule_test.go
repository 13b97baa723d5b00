package pace

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"dlxbench/runner/internal/await"
	"dlxbench/scenarios"
)

func TestScheduleSaysWhenEachMessageIsDue(t *testing.T) {
	staged := scenarios.Publisher{Stages: []scenarios.Stage{
		{For: 2 * time.Second, From: 0, To: 100}, {For: time.Second}, {For: time.Second, From: 10, To: 10},
	}}
	for _, c := range []struct {
		publisher scenarios.Publisher
		number    float64
		want      time.Duration
	}{
		{scenarios.Publisher{Rate: 1000}, 0, 0},
		{scenarios.Publisher{Rate: 3}, 259_200, 24 * time.Hour},
		{staged, 25, time.Second},
		{staged, 100, 3 * time.Second},
		{staged, 109, 3900 * time.Millisecond},
		{staged, 110, await.Never},
	} {
		if got := NewSchedule(&c.publisher).Due(c.number); got != c.want {
			t.Errorf("message %v of %+v is due at %v, want %v", c.number, c.publisher, got, c.want)
		}
	}
}

func TestPoissonArrivalsKeepTheRateWithExponentialGaps(t *testing.T) {
	p := NewPacer(NewSchedule(&scenarios.Publisher{Rate: 2000}), 0, 2, rand.New(rand.NewPCG(1, 2)))
	var count, long float64
	for ; p.Due < 100*time.Second; count++ {
		before := p.Due
		if p.Advance(); p.Due-before > time.Millisecond {
			long++
		}
	}
	if math.Abs(count/100_000-1) > 0.01 || math.Abs(long/count-1/math.E) > 0.01 {
		t.Errorf("%v arrivals, %v of them after more than the mean gap", count, long)
	}
}
