package broker

import (
	"net"
	"strconv"
	"time"
)

const loopback = "127.0.0.1"

// ports are the three things that listen.
type ports struct{ epmd, amqp, distribution int }

// freePorts holds all its listeners until it returns, so the ports differ.
func freePorts() (ports, error) {
	var free ports
	for _, port := range []*int{&free.epmd, &free.amqp, &free.distribution} {
		listener, err := net.Listen("tcp", address(0))
		if err != nil {
			return ports{}, err
		}
		defer listener.Close()
		*port = listener.Addr().(*net.TCPAddr).Port
	}
	return free, nil
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

func accepts(port int) bool {
	conn, err := net.DialTimeout("tcp", address(port), time.Second)
	if err != nil {
		return false
	}
	_ = conn.Close()
	return true
}
