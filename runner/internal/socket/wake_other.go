//go:build !linux

package socket

import "net"

// WakeAfter returns false: only on Linux can a read be kept asleep until some bytes have come.
func WakeAfter(net.Conn, int) bool { return false }
