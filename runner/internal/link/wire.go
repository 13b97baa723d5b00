package link

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"dlxbench/runner/internal/await"
	"dlxbench/runner/internal/field"
	"dlxbench/runner/internal/socket"
)

const (
	heartbeat = 10 * time.Second
	// silenceLimit ends a connection on which not even a heartbeat arrives.
	silenceLimit = 3 * heartbeat
	maxBatch     = 64 << 10
	minReadAhead = 4 << 10
)

// wire is the socket under an AMQP connection. It turns many small writes and reads
// into few system calls, and tells when all that has arrived was read.
//
// It has no SetReadDeadline on purpose: the client would wake a goroutine to call it for every frame.
type wire struct {
	conn    net.Conn
	raw     net.Conn // under TLS, closing this one never blocks
	stream  io.ReadWriter
	in, out frames

	writing           sync.Mutex
	corked, Unbatched bool
	unsent            []byte
	headers           field.Draft // of the message being published

	buffer, edited, unread []byte
	received               uint64 // bytes
	expected               atomic.Int64
	gathering              int       // the bytes that a waiting read is woken by; 0 for any
	Arrivals               *arrivals // nil unless the connection is a consumer's
	deadlineSet            time.Time
	Begun                  atomic.Uint64 // how many messages have begun to arrive
	Awaiting               atomic.Bool   // the reader has nothing left and is asking the socket
	Drained                chan struct{} // signalled each time that begins
}

func newWire(conn, raw net.Conn) *wire {
	w := &wire{conn: conn, raw: raw, stream: socket.Stream(conn), buffer: make([]byte, minReadAhead), Drained: make(chan struct{}, 1)}
	w.in.edit, w.out.passing = moveHeaders, protocolHeader
	w.out.edit = func(out, frame []byte) []byte { return addHeaders(out, frame, w.headers) }
	return w
}

// Cork holds writes back until flush.
func (w *wire) Cork() { w.corkWith(nil) }

// corkWith also gives the next message its headers.
func (w *wire) corkWith(headers field.Draft) {
	w.writing.Lock()
	w.corked, w.headers = !w.Unbatched, headers
	w.writing.Unlock()
}

func (w *wire) Flush() error {
	w.writing.Lock()
	defer w.writing.Unlock()
	w.corked = false
	return w.send()
}

func (w *wire) Write(p []byte) (int, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	if len(p) >= maxBatch/2 && w.out.skips(len(p)) { // a large body is not worth copying
		buffers := net.Buffers{w.unsent, p}
		_, err := buffers.WriteTo(w.conn)
		w.unsent = w.unsent[:0]
		return len(p), err
	}
	w.unsent = w.out.append(w.unsent, p)
	if w.corked && len(w.unsent) < maxBatch {
		return len(p), nil
	}
	return len(p), w.send()
}

func (w *wire) send() error {
	if len(w.unsent) == 0 {
		return nil
	}
	_, err := w.stream.Write(w.unsent)
	w.unsent = w.unsent[:0]
	return err
}

func (w *wire) Read(p []byte) (int, error) {
	for len(w.unread) == 0 {
		if err := w.fill(); err != nil {
			return 0, err
		}
	}
	n := copy(p, w.unread)
	w.unread = w.unread[n:]
	return n, nil
}

func (w *wire) fill() error {
	w.Awaiting.Store(true)
	await.Signal(w.Drained)
	n, came, err := w.receive()
	w.Awaiting.Store(false)
	w.received += uint64(n)
	before := w.in.bodyOf
	if w.unread = w.buffer[:n]; !w.in.skips(n) {
		w.edited = w.in.append(w.edited[:0], w.unread)
		w.unread = w.edited
	}
	if w.Begun.Store(w.in.messages); w.Arrivals != nil && w.in.bodyOf > before {
		w.Arrivals.note(w.in.bodyOf, came)
	}
	// Only busy connections get a large buffer, so that thousands of quiet ones stay small.
	if n == len(w.buffer) && n < maxBatch {
		w.buffer = make([]byte, 2*n)
	}
	if n > 0 {
		return nil
	}
	return err
}

func (w *wire) Close() error { return w.raw.Close() }
