package link

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"dlxbench/runner/internal/await"

	amqp "github.com/rabbitmq/amqp091-go"
)

// CloseError turns a close notice, which is nil when no reason came with it, into an error.
func CloseError(reason *amqp.Error) error {
	if reason == nil {
		return amqp.ErrClosed
	}
	return reason
}

// ErrVHost matches the error of a dial whose vhost is missing, or closed to its user.
var ErrVHost = errors.New("the vhost cannot be opened")

// ErrNoAnswer matches the error of a dial that ran out of time.
var ErrNoAnswer = errors.New("no AMQP answer")

type vhostError string

func (e vhostError) Error() string { return string(e) }

func (vhostError) Is(target error) bool { return target == ErrVHost }

func explainDial(err error) error {
	var network *net.OpError
	switch {
	case errors.Is(err, amqp.ErrCredentials):
		return errors.New("the broker refused the login; check the user and password")
	case HasCode(err, amqp.NotAllowed) && strings.HasSuffix(strings.TrimSuffix(err.Error(), `"`), "not found"):
		return vhostError("the broker has no such vhost; check its name, which follows the port's slash and is percent-encoded (%2F for /)")
	case errors.Is(err, amqp.ErrVhost), HasCode(err, amqp.NotAllowed) && strings.Contains(err.Error(), "access to vhost"):
		return vhostError("the broker refused the vhost; check that it exists and that this user has permissions on it")
	case HasCode(err, amqp.NotAllowed):
		return fmt.Errorf("the broker refused the connection: %w", err)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%w within %v; check the host, the port and amqp:// or amqps://", ErrNoAnswer, dialTimeout)
	case errors.Is(err, amqp.ErrSASL):
		return errors.New("the broker does not offer that login mechanism; check auth_mechanism, and that a client certificate is given for external")
	case errors.As(err, &network) && network.Op == "dial":
		return fmt.Errorf("%w; check the host and port, and that the broker is up", network.Err)
	default:
		return fmt.Errorf("the handshake failed: %w; check the port, the certificates and amqp:// or amqps://", err)
	}
}

// HasCode tells whether the broker refused with this reply code.
func HasCode(err error, code int) bool {
	var refusal *amqp.Error
	return errors.As(err, &refusal) && refusal.Code == code
}

// IsAckTimeout tells whether the broker closed a channel for a late ack, as it does before 4.3.
func IsAckTimeout(err error) bool {
	return HasCode(err, amqp.PreconditionFailed) && strings.Contains(err.Error(), "delivery acknowledgement")
}

// Explain words a refusal by the broker as one line with its fix.
func Explain(doing string, err error) error {
	var refusal *amqp.Error
	switch {
	case !errors.As(err, &refusal):
		return fmt.Errorf("%s: %w", doing, err)
	case refusal.Code == amqp.AccessRefused:
		return fmt.Errorf(`%s: %s; on ^dlxbench\. the user needs configure, write and read permission`, doing, refusal.Reason)
	default:
		return fmt.Errorf("%s: %s", doing, refusal.Reason)
	}
}

// Persist calls try, with backoff, until it returns nil, ctx ends or the broker refuses for good.
func Persist(ctx context.Context, try func() error) error {
	for backoff := firstBackoff; ; backoff = min(2*backoff, maxBackoff) {
		began := time.Now()
		err := try()
		if err == nil || HasCode(err, amqp.AccessRefused) || HasCode(err, amqp.PreconditionFailed) && !IsAckTimeout(err) {
			return err
		}
		if time.Since(began) > 2*firstBackoff {
			backoff = firstBackoff
		}
		if !await.Sleep(ctx, backoff) {
			return err
		}
	}
}
