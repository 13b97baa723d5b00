package proxy

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
)

// httpDoor is the listener of the HTTP server. It yields the connections that the proxy has found to speak HTTP.
type httpDoor struct {
	ctx   context.Context
	addr  net.Addr
	conns chan net.Conn
}

// serveHTTP serves until ctx ends. Its goroutines, and those of its connections, count in running.
func serveHTTP(ctx context.Context, addr net.Addr, handler http.Handler, running *sync.WaitGroup) *httpDoor {
	door := &httpDoor{ctx, addr, make(chan net.Conn)}
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: handshakeTime,
		ErrorLog:          log.New(io.Discard, "", 0), // it would write over the terminal's display
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				running.Add(1)
			case http.StateClosed, http.StateHijacked:
				running.Done()
			}
		},
	}
	running.Go(func() {
		_ = server.Serve(door)
		_ = server.Close()
	})
	return door
}

func (d *httpDoor) hand(client *peer) {
	select {
	case d.conns <- &replayed{client.conn, client.stream, client.unread}:
	case <-d.ctx.Done():
		client.close()
	}
}

func (d *httpDoor) Accept() (net.Conn, error) {
	select {
	case conn := <-d.conns:
		return conn, nil
	case <-d.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (d *httpDoor) Close() error   { return nil }
func (d *httpDoor) Addr() net.Addr { return d.addr }

// replayed is a connection that gives the bytes again by which its protocol was told.
type replayed struct {
	net.Conn
	stream io.ReadWriter
	first  []byte
}

func (r *replayed) Write(data []byte) (int, error) { return r.stream.Write(data) }

func (r *replayed) Read(into []byte) (int, error) {
	if len(r.first) == 0 {
		return r.stream.Read(into)
	}
	n := copy(into, r.first)
	r.first = r.first[n:]
	return n, nil
}
