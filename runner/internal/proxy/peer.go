package proxy

import (
	"io"
	"net"

	"dlxbench/runner/internal/socket"
)

const (
	minReadAhead = 4 << 10
	maxReadAhead = 256 << 10
)

// peer is the socket to the service or to the broker, with what has been read from it and not yet used.
type peer struct {
	name   string
	conn   net.Conn
	stream io.ReadWriter // conn, by the cheapest way

	buffer, unread []byte
	busy           bool // the last read filled the buffer
}

func newPeer(name string, conn net.Conn) *peer {
	return &peer{name: name, conn: conn, stream: socket.Stream(conn), buffer: make([]byte, minReadAhead)}
}

// fill reads once. The buffer grows only for a busy connection, or for a frame that has really come so far.
func (p *peer) fill() error {
	size := len(p.buffer)
	if len(p.unread) == size || p.busy && size < maxReadAhead {
		p.buffer = make([]byte, 2*size)
	}
	kept := len(p.unread)
	if kept > 0 && &p.unread[0] != &p.buffer[0] {
		copy(p.buffer, p.unread)
	}
	n, err := p.stream.Read(p.buffer[kept:])
	p.unread, p.busy = p.buffer[:kept+n], kept+n == len(p.buffer)
	if n > 0 {
		return nil
	}
	return err
}

func (p *peer) send(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	_, err := p.stream.Write(data)
	return err
}

// closeWrite tells the peer that nothing more will come, while it is still read.
func (p *peer) closeWrite() {
	if half, can := p.conn.(interface{ CloseWrite() error }); can {
		_ = half.CloseWrite()
	}
}

// next waits for a frame, which is valid until the next read.
func (p *peer) next(limit int) (frame, error) {
	for {
		f, err := firstFrame(p.unread, limit)
		if f != nil || err != nil {
			p.unread = p.unread[len(f):]
			return f, err
		}
		if err := p.fill(); err != nil {
			return nil, err
		}
	}
}

// drain reads to the end, or to a connection.close-ok, after which nothing comes.
// To close a socket with unread data resets it, and can lose what was last sent.
func (p *peer) drain(frameLimit int) {
	for {
		f, err := p.next(frameLimit)
		if err != nil {
			_, _ = io.Copy(io.Discard, p.conn)
			return
		}
		if id, _ := f.method(); f.kind() == methodFrame && id == connectionClose.ok() {
			return
		}
	}
}

func (p *peer) close() {
	conn := p.conn
	if secure, is := conn.(interface{ NetConn() net.Conn }); is {
		conn = secure.NetConn() // closing TLS writes, and so can block
	}
	_ = conn.Close()
}
