package broker

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"
)

var (
	errPortTaken   = errors.New("another program took its port")
	errBootTimeout = errors.New("it was not ready")

	// How epmd, the AMQP listener and Erlang distribution each report a taken port.
	portTakenLog = regexp.MustCompile(`(?i)already a epmd|eaddrinuse|already[ _]in[ _]use|dist_port_already_used|distribution port \d+ in use`)
)

// withBootTimeout allows more for each further node, as they all share the machine's cores.
func withBootTimeout(ctx context.Context, nodes int) (context.Context, context.CancelFunc) {
	limit := bootTimeout + time.Duration(nodes-1)*joinTimeout
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w after %v", errBootTimeout, limit))
}

// awaitReady polls ready until it holds, one of the needed processes exits, or
// the context ends. The last process is the one being waited for.
func awaitReady(ctx context.Context, ready func() bool, needed ...*process) error {
	for !ready() {
		for _, p := range needed {
			if !p.exited() {
				continue
			}
			if portTakenLog.MatchString(p.log.String()) {
				return fmt.Errorf("%w: %s", errPortTaken, p.log.cause())
			}
			return fmt.Errorf("%s: %s", p.cmd.ProcessState, p.log.cause())
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			err := context.Cause(ctx)
			if errors.Is(err, errBootTimeout) {
				return fmt.Errorf("%w: %s", err, needed[len(needed)-1].log.cause())
			}
			return err
		}
	}
	return nil
}
