package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Login is how the proxy opens a connection at the broker.
type Login struct{ Mechanism, Response, VHost string }

// Config is what a proxy needs. Its functions are called from many goroutines at once.
type Config struct {
	// Listen is the address to listen on. Empty is a free port on loopback.
	Listen string
	// Dial returns a socket to the broker, with TLS done and nothing sent yet.
	Dial func(context.Context) (net.Conn, Login, error)
	// Password is the only one admitted, with any user name. Empty admits any.
	Password string
	// TokenPrefix is the first 6 bytes of every token. The other 10 are of a-z and 2-7.
	TokenPrefix string
	// Watch is called for each connection, once it is open.
	Watch func() Watcher
	// HTTP is served on the same port. It may be nil. Close ends its requests' contexts and waits for it.
	HTTP http.Handler
	// Trouble hears, in plain words, why a connection was refused or closed. It may be nil.
	Trouble func(error)
}

// Proxy listens for a service's connections.
type Proxy struct {
	config   Config
	listener net.Listener
	http     *httpDoor // nil without a handler
	ctx      context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu          sync.Mutex
	connections map[*connection]struct{}
}

// Start listens, and serves until Close.
func Start(config Config) (*Proxy, error) {
	if len(config.TokenPrefix) != prefixSize {
		return nil, fmt.Errorf("the token prefix %q must be %d bytes long", config.TokenPrefix, prefixSize)
	}
	if config.Trouble == nil {
		config.Trouble = func(error) {}
	}
	listener, err := net.Listen("tcp", cmp.Or(config.Listen, "127.0.0.1:0"))
	if err != nil {
		return nil, fmt.Errorf("the proxy cannot listen: %w", err)
	}
	p := &Proxy{config: config, listener: listener, connections: map[*connection]struct{}{}}
	p.ctx, p.stop = context.WithCancel(context.Background())
	if config.HTTP != nil {
		p.http = serveHTTP(p.ctx, listener.Addr(), config.HTTP, &p.running)
	}
	p.running.Go(p.accept)
	return p, nil
}

// Addr is where the proxy listens.
func (p *Proxy) Addr() net.Addr { return p.listener.Addr() }

func (p *Proxy) openConnections() []*connection {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.connections))
}

// Cut drops all AMQP connections now, and returns after their watchers' Closed. A Watcher must not call it.
func (p *Proxy) Cut() {
	connections := p.openConnections()
	for _, c := range connections {
		c.drop()
	}
	for _, c := range connections {
		<-c.done
	}
}

// Close is Cut, and also stops listening and serving HTTP. It leaves no goroutine.
func (p *Proxy) Close() {
	p.stop()
	_ = p.listener.Close()
	p.running.Wait()
}

func (p *Proxy) accept() {
	for failing := false; ; {
		conn, err := p.listener.Accept()
		switch {
		case err == nil:
			p.running.Go(func() { p.serve(newPeer("the service", conn)) })
		case errors.Is(err, net.ErrClosed):
			return
		default: // out of file descriptors, most likely, which passes
			if !failing {
				p.config.Trouble(fmt.Errorf("the proxy cannot accept a connection: %w", err))
			}
			time.Sleep(50 * time.Millisecond)
		}
		failing = err != nil
	}
}

// serve tells a client's protocol by its first bytes.
func (p *Proxy) serve(client *peer) {
	keepOpen := context.AfterFunc(p.ctx, client.close)
	defer keepOpen()
	// Silence has no deadline: an HTTP client may connect long before it has a request.
	err := client.fill()
	_ = client.conn.SetReadDeadline(time.Now().Add(handshakeTime))
	for err == nil && len(client.unread) < protocolHeaderSize {
		err = client.fill()
	}
	_ = client.conn.SetReadDeadline(time.Time{})
	switch first := client.unread; {
	case len(first) == 0 || p.ctx.Err() != nil:
		client.close()
	case speaksAMQP(first):
		p.serveAMQP(client)
	case p.http != nil && httpRequest.Match(first):
		p.http.hand(client)
	default:
		p.config.Trouble(wrongProtocol(first))
		_ = client.send([]byte(protocolHeader)) // as the specification asks
		client.close()
	}
}

func (p *Proxy) serveAMQP(client *peer) {
	c := &connection{config: &p.config, client: client, done: make(chan struct{})}
	c.ctx, c.drop = context.WithCancel(p.ctx)
	p.mu.Lock()
	p.connections[c] = struct{}{}
	p.mu.Unlock()
	c.serve()
	p.mu.Lock()
	delete(p.connections, c)
	p.mu.Unlock()
}
