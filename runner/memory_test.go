package runner

import (
	"bytes"
	"runtime"
	"testing"
)

func TestARunDoesNotInheritAnEarlierPeakOfMemory(t *testing.T) {
	const earlier = 200 << 20
	runtime.KeepAlive(bytes.Repeat([]byte{1}, earlier))
	var m usage
	m.begin()
	m.sample()
	if peak := *m.peakMemory(); peak <= 0 || peak > m.before-earlier/2 {
		t.Errorf("the peak is %d, after one of %d", peak, m.before)
	}
}
