package fault

import (
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"dlxbench/scenarios"
)

var errNetworkDown = errors.New("a connection-cut fault is under way")

// Network is the way between one client group and the broker, as faults leave it.
type Network struct {
	// impaired is true if a stall or delay is planned. Only then do bytes take the detour that allows one.
	impaired bool

	mu     sync.Mutex
	conns  map[*trackedConn]bool
	cuts   int
	stalls int
	flows  chan struct{} // closed unless stalled
	delay  time.Duration
}

// NetworksOf gives a network to each group that a network fault can reach.
func NetworksOf(plan *scenarios.Plan) map[string]*Network {
	var groups []string
	for _, p := range plan.Publishers {
		groups = append(groups, p.Name)
	}
	for _, c := range plan.Consumers {
		groups = append(groups, c.Name)
	}
	for _, s := range plan.Services {
		groups = append(groups, s.Name)
	}
	networks := map[string]*Network{}
	for _, fault := range plan.Faults {
		impairs := fault.Do == scenarios.NetworkStall || fault.Do == scenarios.NetworkDelay
		for _, group := range groups {
			if !impairs && fault.Do != scenarios.ConnectionCut || fault.Group != "" && fault.Group != group {
				continue
			}
			if networks[group] == nil {
				networks[group] = &Network{conns: map[*trackedConn]bool{}, flows: make(chan struct{})}
				close(networks[group].flows)
			}
			networks[group].impaired = networks[group].impaired || impairs
		}
	}
	return networks
}

// cut drops every connection, and refuses new ones until the returned function is called.
func (n *Network) cut() (undo func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cuts++
	for conn := range n.conns {
		conn.sever()
	}
	return n.locked(func() { n.cuts-- })
}

func (n *Network) stall() (undo func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.stalls++; n.stalls == 1 {
		n.flows = make(chan struct{})
	}
	return n.locked(func() {
		if n.stalls--; n.stalls == 0 {
			close(n.flows)
		}
	})
}

func (n *Network) slow(by time.Duration) (undo func()) {
	n.locked(func() { n.delay += by })()
	return n.locked(func() { n.delay -= by })
}

func (n *Network) locked(change func()) func() {
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		change()
	}
}

func (n *Network) state() (flows <-chan struct{}, delay time.Duration) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.flows, n.delay
}

// Admit puts a new socket under the network's faults.
func (n *Network) Admit(socket net.Conn) (net.Conn, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.cuts > 0 {
		return nil, errors.Join(errNetworkDown, socket.Close())
	}
	c := &trackedConn{Conn: socket, socket: socket, network: n, severed: make(chan struct{})}
	if n.impaired {
		var far net.Conn
		c.Conn, far = net.Pipe()
		c.carry(far, socket)
		c.carry(socket, far)
	}
	n.conns[c] = true
	return c, nil
}

// trackedConn is a connection that its network can cut, stall and delay.
type trackedConn struct {
	net.Conn
	socket   net.Conn
	network  *Network
	severed  chan struct{}
	severing sync.Once
	carriers sync.WaitGroup
}

func (c *trackedConn) sever() {
	c.severing.Do(func() {
		close(c.severed)
		_, _ = c.socket.Close(), c.Conn.Close()
	})
}

func (c *trackedConn) Close() error {
	c.sever()
	c.carriers.Wait()
	c.network.locked(func() { delete(c.network.conns, c) })()
	return nil
}

// packetsInFlight bounds what one direction of an impaired connection holds, as a TCP window does.
const packetsInFlight = 1024

// carry moves bytes one way, each no sooner than the network allows.
func (c *trackedConn) carry(from, to net.Conn) {
	type packet struct {
		data []byte
		due  time.Time
	}
	line := make(chan packet, packetsInFlight)
	c.carriers.Go(func() {
		defer close(line)
		buffer := make([]byte, 16<<10)
		for {
			size, err := from.Read(buffer)
			if err != nil {
				return
			}
			_, delay := c.network.state()
			select {
			case line <- packet{slices.Clone(buffer[:size]), time.Now().Add(delay)}:
			case <-c.severed:
				return
			}
		}
	})
	c.carriers.Go(func() {
		defer c.sever()
		for p := range line {
			if wait := time.Until(p.due); wait > 0 {
				select {
				case <-time.After(wait):
				case <-c.severed:
					return
				}
			}
			flows, _ := c.network.state()
			select {
			case <-flows:
			case <-c.severed:
				return
			}
			if _, err := to.Write(p.data); err != nil {
				return
			}
		}
	})
}
