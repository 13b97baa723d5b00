package proxy

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
)

const (
	protocolHeader     = "AMQP\x00\x00\x09\x01"
	protocolHeaderSize = len(protocolHeader)
	// oldProtocolHeader is what some older clients send for 0-9-1. RabbitMQ takes it.
	oldProtocolHeader = "AMQP\x01\x01\x00\x09"
)

var httpRequest = regexp.MustCompile(`^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|TRACE|CONNECT|QUERY) `)

func speaksAMQP(first []byte) bool {
	return bytes.HasPrefix(first, []byte(protocolHeader)) || bytes.HasPrefix(first, []byte(oldProtocolHeader))
}

// wrongProtocol names what a client spoke. It does not quote the bytes, which may hold a password.
func wrongProtocol(first []byte) error {
	switch {
	case bytes.HasPrefix(first, []byte{0x16, 0x03}):
		return errors.New("the service spoke TLS, and the proxy is plain; use amqp:// or http://")
	case bytes.HasPrefix(first, []byte("AMQP")) && bytes.HasPrefix(first[min(5, len(first)):], []byte{1, 0, 0}):
		return errors.New("the service spoke AMQP 1.0, and the proxy follows only AMQP 0-9-1")
	}
	what := "another protocol"
	if httpRequest.Match(first) {
		what = "HTTP"
	}
	return fmt.Errorf("the service spoke %s, and the proxy follows only AMQP 0-9-1", what)
}
