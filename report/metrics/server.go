// Package metrics serves the snapshots of a run under way to Prometheus. The work is done
// when it is scraped, so it costs the run nothing in between.
package metrics

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"dlxbench/result"
)

// Server answers GET /metrics until it is closed.
type Server struct {
	collector *collector
	http      *http.Server
	addr      string
	stopped   chan struct{}
	failure   error // set before stopped is closed
}

// Listen serves on HOST:PORT, or on loopback if only a port is given.
func Listen(addr string) (*Server, error) {
	full := addr
	if !strings.Contains(addr, ":") {
		full = ":" + addr
	}
	host, port, splitErr := net.SplitHostPort(full)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || splitErr != nil {
		return nil, fmt.Errorf("%q is not an address; write a port such as 9464, or HOST:PORT", addr)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, err
	}
	s := &Server{collector: newCollector(), addr: listener.Addr().String(), stopped: make(chan struct{})}
	registry := prometheus.NewRegistry()
	registry.MustRegister(s.collector)
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	s.http = &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second, WriteTimeout: time.Minute}
	go func() {
		defer close(s.stopped)
		if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.failure = err
		}
	}()
	return s, nil
}

// Observe keeps a snapshot for the next scrape. Runs must be observed one after another.
func (s *Server) Observe(variant string, p result.Progress) { s.collector.observe(variant, p) }

// Addr is the HOST:PORT that is served.
func (s *Server) Addr() string { return s.addr }

// Close stops serving, and reports a failure that stopped it earlier.
func (s *Server) Close() error {
	err := s.http.Close()
	<-s.stopped
	return errors.Join(err, s.failure)
}
