// The race detector learns from the syscall package that a read comes after a write, and would not from here.
//
//go:build !race

package socket

import (
	"io"
	"net"
	"sync"
	"syscall"
	"unsafe"
)

// rawStream reads and writes a socket without telling the scheduler, which would wake its monitor thread
// for each call on a process that is mostly idle. The socket never blocks, so there is nothing to tell.
type rawStream struct {
	conn        syscall.RawConn
	read, write rawCall
	writing     sync.Mutex // held for all of a Write, so that frames never mix
}

// rawCall holds the arguments and results of a system call, so that making one allocates nothing.
type rawCall struct {
	trap  uintptr
	data  []byte
	n     int
	errno syscall.Errno
	try   func(fd uintptr) bool
}

// Stream is the cheapest way to read and write a connection.
func Stream(conn net.Conn) io.ReadWriter {
	raw := rawOf(conn)
	if raw == nil {
		return conn
	}
	s := &rawStream{conn: raw, read: rawCall{trap: syscall.SYS_READ}, write: rawCall{trap: syscall.SYS_WRITE}}
	s.read.try, s.write.try = s.read.call, s.write.call
	return s
}

func (c *rawCall) call(fd uintptr) (done bool) {
	for {
		n, _, errno := syscall.RawSyscall(c.trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(c.data))), uintptr(len(c.data)))
		if errno != syscall.EINTR {
			c.n, c.errno = int(n), errno
			return errno != syscall.EAGAIN
		}
	}
}

// on makes the call whenever wait finds the socket ready.
func (c *rawCall) on(wait func(func(uintptr) bool) error, data []byte) (int, error) {
	c.data = data
	err := wait(c.try)
	c.data = nil
	switch {
	case err != nil:
		return 0, err
	case c.errno != 0:
		return 0, c.errno
	case c.n == 0:
		return 0, io.EOF
	}
	return c.n, nil
}

func (s *rawStream) Read(into []byte) (int, error) { return s.read.on(s.conn.Read, into) }

func (s *rawStream) Write(data []byte) (written int, err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	for n := 0; written < len(data) && err == nil; written += n {
		n, err = s.write.on(s.conn.Write, data[written:])
	}
	return written, err
}
