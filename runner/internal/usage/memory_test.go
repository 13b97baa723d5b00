package usage

import (
	"bytes"
	"runtime"
	"testing"
)

func TestARunDoesNotInheritAnEarlierPeakOfMemory(t *testing.T) {
	const earlier = 200 << 20
	runtime.KeepAlive(bytes.Repeat([]byte{1}, earlier))
	var m Run
	m.Begin()
	m.Sample()
	if peak := *m.PeakMemory(); peak <= 0 || peak > m.before-earlier/2 {
		t.Errorf("the peak is %d, after one of %d", peak, m.before)
	}
}
