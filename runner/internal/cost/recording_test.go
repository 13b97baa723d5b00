package cost

import (
	"context"
	"testing"
	"time"
)

// diskReadings is a node that gives these in turn.
type diskReadings []int64

func (d *diskReadings) read(context.Context, bool) (reading, error) {
	next := (*d)[0]
	*d = (*d)[1:]
	return reading{at: time.Now(), disk: &next}, nil
}

func TestALogThatIsCutDoesNotHideWhatARunAdds(t *testing.T) {
	r := &Recording{meter: &Meter{interval: time.Hour, gauges: []gauge{&diskReadings{500, 502, 10, 17}}}, nodes: make([]account, 1)}
	for range 4 {
		r.read(t.Context(), 0, false)
	}
	if *r.maxDisk != 7 {
		t.Errorf("the run added %d", *r.maxDisk)
	}
}
