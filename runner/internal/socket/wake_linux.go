package socket

import (
	"net"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// WakeAfter keeps a read that has to wait asleep until that many bytes have come. It returns false where it cannot.
func WakeAfter(conn net.Conn, bytes int) (done bool) {
	if raw := rawOf(conn); raw != nil {
		_ = raw.Control(func(fd uintptr) {
			value := int32(bytes) // the call is raw for the reason that rawStream's are
			_, _, errno := unix.RawSyscall6(unix.SYS_SETSOCKOPT, fd, unix.SOL_SOCKET, unix.SO_RCVLOWAT, uintptr(unsafe.Pointer(&value)), unsafe.Sizeof(value), 0)
			done = errno == 0
		})
	}
	return done
}

// rawOf is nil for all but plain TCP.
func rawOf(conn net.Conn) syscall.RawConn {
	tcp, plain := conn.(*net.TCPConn)
	if !plain {
		return nil
	}
	raw, _ := tcp.SyscallConn()
	return raw
}
