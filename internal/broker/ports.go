package broker

import (
	"net"
	"strconv"
	"time"
)

const loopback = "127.0.0.1"

// ports are all that a cluster listens on.
type ports struct {
	epmd  int
	nodes []nodePorts
}

type nodePorts struct{ amqp, distribution, management, prometheus int }

// freePorts holds all its listeners until it returns, so the ports differ.
func freePorts(nodes int) (ports, error) {
	free := ports{nodes: make([]nodePorts, nodes)}
	wanted := []*int{&free.epmd}
	for i := range free.nodes {
		wanted = append(wanted, &free.nodes[i].amqp, &free.nodes[i].distribution, &free.nodes[i].management, &free.nodes[i].prometheus)
	}
	for _, port := range wanted {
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
