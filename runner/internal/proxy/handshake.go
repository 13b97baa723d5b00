package proxy

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"

	"dlxbench/runner/internal/field"
)

// handshakeFrameLimit holds until a size has been agreed.
const handshakeFrameLimit = 128 << 10

// errClientLeft is no trouble: a health check connects and leaves.
var errClientLeft = errors.New("the service left during the handshake")

// handshake opens the connection with the proxy's login and virtual host, and returns the agreed frame size.
func (c *connection) handshake(login Login) (frameLimit int, err error) {
	header := c.client.unread[:protocolHeaderSize]
	c.client.unread = c.client.unread[protocolHeaderSize:]
	if err := c.broker.send(header); err != nil {
		return 0, c.lost(c.broker, err)
	}
	// A step returns the arguments to forward, or nil for the same.
	steps := []struct {
		from, to *peer
		id       method
		rewrite  func(args *fields) ([]byte, error)
	}{
		{c.broker, c.client, connectionStart, offerMechanisms},
		{c.client, c.broker, connectionStartOk, func(args *fields) ([]byte, error) { return logIn(args, c.config.Password, login) }},
		{c.broker, c.client, connectionTune, nil},
		{c.client, c.broker, connectionTuneOk, func(args *fields) ([]byte, error) {
			args.short()
			if frameLimit = int(min(args.long(), maxMessage)); frameLimit == 0 {
				frameLimit = maxMessage
			}
			return nil, nil
		}},
		{c.client, c.broker, connectionOpen, func(args *fields) ([]byte, error) {
			args.shortString()
			return append(appendShortString(nil, login.VHost), args.rest...), nil
		}},
		{c.broker, c.client, connectionOpenOk, nil},
	}
	for _, step := range steps {
		f, err := c.expect(step.from, step.id)
		if err != nil {
			return 0, err
		}
		if step.rewrite != nil {
			_, args := f.method()
			rewritten, err := step.rewrite(&args)
			if args.bad {
				err = step.id.malformed()
			}
			if err != nil {
				return 0, c.refuse(step.from, err)
			}
			if rewritten != nil {
				f = appendMethod(nil, 0, step.id, rewritten)
			}
		}
		if err := step.to.send(f); err != nil {
			return 0, c.lost(step.to, err)
		}
	}
	return frameLimit, nil
}

// expect reads the next method of the handshake.
func (c *connection) expect(from *peer, want method) (frame, error) {
	for {
		f, err := from.next(handshakeFrameLimit)
		if errors.As(err, new(*violation)) {
			return nil, c.refuse(from, err)
		}
		if err != nil {
			return nil, c.lost(from, err)
		}
		switch id, args := f.method(); {
		case f.kind() == heartbeatFrame:
		case f.kind() != methodFrame || id != want && id != connectionClose:
			return nil, c.refuse(from, violated(unexpectedFrame, "another frame where the handshake needs %v", want))
		case id == want:
			return f, nil
		case from == c.client:
			_ = c.client.send(appendMethod(nil, 0, connectionClose.ok(), nil))
			return nil, errClientLeft
		default:
			_ = c.client.send(f)
			return nil, fmt.Errorf("the broker refused the proxy's connection: %d %s", args.short(), args.name())
		}
	}
}

// lost explains a socket that failed during the handshake.
func (c *connection) lost(p *peer, err error) error {
	switch {
	case c.late.Load():
		return fmt.Errorf("%s did not finish the AMQP handshake within %v", p.name, handshakeTime)
	case p == c.client:
		return errClientLeft
	}
	return fmt.Errorf("the broker ended the proxy's connection during the handshake: %w", err)
}

func offerMechanisms(start *fields) ([]byte, error) {
	version, properties := start.take(2), start.longString()
	start.longString()
	args := appendLongString(bytes.Clone(version), properties)
	return append(appendLongString(args, "PLAIN AMQPLAIN"), start.rest...), nil
}

// logIn checks the client's password, and puts the proxy's login in its place.
func logIn(startOk *fields, password string, login Login) ([]byte, error) {
	properties, mechanism, response := startOk.longString(), startOk.name(), startOk.longString()
	if password != "" {
		if err := admit(mechanism, response, password); err != nil {
			return nil, err
		}
	}
	args := appendShortString(appendLongString(nil, properties), login.Mechanism)
	return append(appendLongString(args, login.Response), startOk.rest...), nil
}

func admit(mechanism string, response []byte, password string) error {
	var given string
	switch mechanism {
	case "PLAIN":
		if parts := bytes.SplitN(response, []byte{0}, 3); len(parts) == 3 {
			given = string(parts[2])
		}
	case "AMQPLAIN":
		given = field.Table(response).Get("PASSWORD").String()
	default:
		return violated(accessRefused, "a login that is neither PLAIN nor AMQPLAIN")
	}
	// Digests are compared, so that the time does not tell the length either.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(password))
	if subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
		return violated(accessRefused, "a wrong password")
	}
	return nil
}
