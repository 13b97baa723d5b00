//go:build !linux || race

package proxy

import (
	"io"
	"net"
)

func streamOf(conn net.Conn) io.ReadWriter { return conn }
