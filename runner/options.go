package runner

import (
	"cmp"
	"context"
	"io"
	"time"

	"dlxbench/result"
	"dlxbench/runner/internal/cost"
	"dlxbench/runner/internal/fault"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/management"
	"dlxbench/runner/internal/namespace"
	"dlxbench/runner/internal/observe"
	"dlxbench/runner/internal/usage"
)

// The types that Options is made of.
type (
	// Endpoint is a broker node to connect to.
	Endpoint = link.Endpoint
	// Management is a broker's management API.
	Management = management.Client
	// Journal is a folder in which runs list what they declare.
	Journal = namespace.Journal
	// Trace is where a run writes what happens to each message.
	Trace = observe.Trace
	// Nodes is a broker that may be hurt.
	Nodes = fault.Nodes
	// Meter reads what runs cost a broker.
	Meter = cost.Meter
)

// ParseEndpoint reads an AMQP URL. Neither its result nor its error shows the password.
func ParseEndpoint(url string) (Endpoint, error) { return link.ParseEndpoint(url) }

// ParseManagement reads the URL of a management API, which has the endpoint's login unless it gives one.
// Neither its result nor its error shows the password.
func ParseManagement(url string, endpoint Endpoint) (*Management, error) {
	return management.Parse(url, endpoint)
}

// BrokerVersion asks a broker for its version.
func BrokerVersion(ctx context.Context, endpoints []Endpoint) (string, error) {
	l, err := link.NewDialer(endpoints, "-").Dial(ctx, "version")
	if err != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	defer l.Close()
	return l.BrokerVersion(), nil
}

// Govern tunes the Go runtime for runs, until stop is called.
func Govern() (stop func()) { return usage.Govern() }

// Options says where a plan is played and who watches.
type Options struct {
	Endpoints []Endpoint
	// Management makes the vhost that a plan with services needs; other plans do without.
	Management *Management
	// ServiceOutput, if set, opens the file for a service's output, and gives the name by which the result knows it.
	ServiceOutput func(service string) (io.WriteCloser, string, error)
	// Say, if set, tells the user what the run is waiting for.
	Say func(line string)
	// Observe is called at each change of phase and with each sample. It must return quickly.
	Observe func(result.Progress)
	// Patience is how long the broker may be silent before the run is given up; 0 means 30 s.
	Patience time.Duration
	// StartAt, unless zero or past, is when the first publish is due.
	StartAt time.Time
	// Unbatched writes each publish and settlement by itself, to show that batching changes no timing.
	Unbatched bool
	// Journal, unless empty, is where the run records its objects until it has removed them.
	Journal Journal
	// Trace, if set, gets a line for all that happens to each message.
	Trace *Trace
	// Nodes is what broker faults act on; nil for a broker that dlxbench did not start.
	Nodes Nodes
	// Meter measures what the run costs the broker; nil leaves that unmeasured, as it must for runs side by side.
	Meter *Meter
	// BeforeLeaving, if set, is given a step that must run even if the process leaves at once.
	BeforeLeaving func(step func() error)
}
