//go:build !linux || race

package socket

import (
	"io"
	"net"
)

// Stream is the cheapest way to read and write a connection.
func Stream(conn net.Conn) io.ReadWriter { return conn }
