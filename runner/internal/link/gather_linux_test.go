package link

import (
	"net"
	"testing"
	"time"

	"dlxbench/internal/must"
)

func TestOnlyAShareOfAFloodIsGathered(t *testing.T) {
	for _, c := range []struct{ expected, size, want int }{
		{0, 400, 0}, {255, 4000, 0}, {256, 400, 0}, {1000, 400, 12 << 10}, {1000, 1 << 20, maxBatch},
	} {
		w := wire{received: uint64(10 * c.size), in: frames{messages: 10}}
		if w.Expect(int64(c.expected)); w.worthGathering() != c.want {
			t.Errorf("of %d deliveries of %d bytes, a read waits for %d bytes, not %d", c.expected, c.size, w.worthGathering(), c.want)
		}
	}
}

func TestAFloodThatFailsToComeLosesNothingAndHoldsUpOnlyOneRead(t *testing.T) {
	listener := must.Have(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	near := must.Have(net.Dial("tcp", listener.Addr().String()))
	defer near.Close()
	far := must.Have(listener.Accept())
	defer far.Close()
	w := newWire(near, near)
	w.received, w.in.messages = 4000, 10
	w.Expect(1000)
	// The byte is sent only once the wire has given the flood up.
	go func() {
		for w.expected.Load() != 0 {
			time.Sleep(gatherTime)
		}
		time.Sleep(10 * gatherTime)
		_, _ = far.Write([]byte{1})
	}()
	n, came, err := w.receive()
	if n != 1 || err != nil || w.gathering != 0 {
		t.Fatalf("read %d bytes and %v, and the next read waits for %d", n, err, w.gathering)
	}
	if held := time.Since(came); held < gatherTime/2 {
		t.Errorf("the wait counts as %v of the harness's own delay", held)
	}
}
