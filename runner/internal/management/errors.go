package management

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"dlxbench/internal/notation"
)

const checkPort = "check the port (usually 15672, or 15671 for https://) and that the rabbitmq_management plugin is enabled"

var errNotTheAPI = errors.New("what answers there is not RabbitMQ's management API; " + checkPort)

// refusal is an answer other than success.
type refusal struct {
	status       int
	reason, user string
}

func newRefusal(status int, answer []byte, user string) *refusal {
	var said struct{ Reason string }
	_ = json.Unmarshal(answer, &said) // the status must do where there is no reason
	return &refusal{status, notation.Printable(strings.Join(strings.Fields(said.Reason), " ")), user}
}

func (r *refusal) Error() string {
	switch {
	case r.status < http.StatusBadRequest:
		return "it redirects elsewhere, and dlxbench follows no redirect; give the final URL, which may start with https://"
	case r.reason == "Not management user", r.reason == "Not administrator user":
		return notAdministrator(r.user).Error()
	case r.status == http.StatusUnauthorized:
		return fmt.Sprintf("the login of user %q was refused (401); check the password, or put another USER:PASSWORD@ in the management URL", r.user)
	case r.reason == "":
		return fmt.Sprintf("it answered %d %s", r.status, http.StatusText(r.status))
	default:
		return fmt.Sprintf("the broker refused: %.300s", r.reason)
	}
}

func notAdministrator(user string) error {
	return fmt.Errorf("user %q needs the administrator tag to make a vhost; put an administrator's USER:PASSWORD@ in the management URL", user)
}

func hasStatus(err error, status int) bool {
	r, refused := errors.AsType[*refusal](err)
	return refused && r.status == status
}

// IsLoginRefused tells an error that no retry would mend.
func IsLoginRefused(err error) bool { return hasStatus(err, http.StatusUnauthorized) }

func explainSilence(err error, limit time.Duration) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	network, isNetwork := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case isNetwork && network.Op == "dial":
		return fmt.Errorf("%w; %s", network.Err, checkPort)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("no answer within %v; %s", limit, checkPort)
	case untrusted:
		return fmt.Errorf("%w; the cacertfile of an amqps:// URL is trusted here too", err)
	case errors.Is(err, http.ErrSchemeMismatch):
		return errors.New("it does not speak TLS; write http://")
	default:
		return errors.New("it gave no HTTP answer, as the AMQP port would not; " + checkPort)
	}
}
