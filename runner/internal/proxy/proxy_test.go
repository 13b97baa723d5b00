package proxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"dlxbench/internal/must"
)

// scripted opens a connection through a proxy, of which the test plays both ends.
// The broker's is a pipe, so the proxy's writes to it block until they are read.
func scripted(t *testing.T) (s *stage, client, broker net.Conn) {
	broker, near := net.Pipe()
	s = startWith(t, Config{Dial: func(context.Context) (net.Conn, Login, error) {
		return near, Login{"EXTERNAL", "secret", "run"}, nil
	}}, nil)
	client = s.socket(t)
	check(t, broker.SetDeadline(time.Now().Add(patience)))
	long := func(text string) []byte { return appendLongString(nil, text) }
	tune := []any{uint16(9), uint32(4096), uint16(0)}
	passes(t, client, broker, []byte(protocolHeader))
	becomes(t, broker, client, call(0, connectionStart, uint16(9), long("\x01aV"), long("EXTERNAL"), long("en")),
		call(0, connectionStart, uint16(9), long("\x01aV"), long("PLAIN AMQPLAIN"), long("en")))
	becomes(t, client, broker, call(0, connectionStartOk, long("\x01bV"), "PLAIN", long("\x00me\x00"+password), "en"),
		call(0, connectionStartOk, long("\x01bV"), "EXTERNAL", long("secret"), "en"))
	passes(t, broker, client, call(0, connectionTune, tune...))
	passes(t, client, broker, call(0, connectionTuneOk, tune...))
	becomes(t, client, broker, call(0, connectionOpen, "/", "", noBits), call(0, connectionOpen, "run", "", noBits))
	passes(t, broker, client, call(0, connectionOpenOk, ""))
	passes(t, client, broker, opening(1))
	return s, client, broker
}

func (s *stage) socket(t *testing.T) net.Conn {
	conn := must.Have(net.Dial("tcp", s.Addr().String()))
	t.Cleanup(func() { _ = conn.Close() })
	check(t, conn.SetDeadline(time.Now().Add(patience)))
	return conn
}

func passes(t *testing.T, from, to net.Conn, data []byte) {
	t.Helper()
	becomes(t, from, to, data, data)
}

func becomes(t *testing.T, from, to net.Conn, sent, want []byte) {
	t.Helper()
	must.Have(from.Write(sent))
	receives(t, to, want)
}

func receives(t *testing.T, to net.Conn, want []byte) {
	t.Helper()
	got := make([]byte, len(want))
	_, err := io.ReadFull(to, got)
	check(t, err)
	forwards(t, got, want)
}

func TestSenselessFramesCloseTheConnectionWithAReason(t *testing.T) {
	for reason, c := range map[string]struct {
		sent []byte
		code uint16
	}{
		"a frame of 4097 bytes, over the limit of 4096":             {body(1, strings.Repeat("x", 4097))[:frameHead], 501},
		"a frame of the unknown type 71":                            {[]byte("GET / HTTP"), 501},
		"a frame that does not end where its size says":             {[]byte{8, 0, 0, 0, 0, 0, 0, 0}, 501},
		"part of a message with no method before it":                {body(1, "x"), 505},
		"a frame of type 1 out of turn in a message":                {slices.Concat(publishing(1), publishing(1)), 505},
		"a body longer than its header says":                        {slices.Concat(publishing(1), header(1, 1), body(1, "xx")), 501},
		"a message of 536870913 bytes, over the limit of 536870912": {slices.Concat(publishing(1), header(1, maxMessage+1)), 506},
		"method 60.80 with arguments that cannot be read":           {call(1, basicAck), 502},
	} {
		t.Run(reason, func(t *testing.T) {
			s, client, broker := scripted(t)
			becomes(t, client, broker, slices.Concat(heartbeat, c.sent), heartbeat)
			forwards(t, must.Have(io.ReadAll(client)), call(0, connectionClose, c.code, "dlxbench proxy: the service sent "+reason, reserved, reserved))
			check(t, client.Close())
			receives(t, broker, closeFrame(200, "dlxbench proxy: the service has gone"))
			must.Have(broker.Write(call(0, connectionClose.ok())))
			s.expect(t, "the service sent "+reason, "closed")
		})
	}
}

func TestABlockedDirectionStopsNeitherTheOtherNorCut(t *testing.T) {
	s, client, broker := scripted(t)
	must.Have(client.Write(published(1, "a")))
	s.expect(t, "published a")
	passes(t, broker, client, heartbeat)
	s.Cut()
	if !slices.Equal(s.lines, []string{"closed"}) {
		t.Errorf("when Cut returned, the watcher had heard %q", s.lines)
	}
}

func TestTheBrokersLastWordsReachTheClient(t *testing.T) {
	s, client, broker := scripted(t)
	farewell := closeFrame(320, "shutdown")
	must.Have(broker.Write(farewell))
	check(t, broker.Close())
	must.Have(client.Write(bytes.Repeat(heartbeat, 10000)))
	forwards(t, must.Have(io.ReadAll(client)), farewell)
	check(t, client.Close())
	s.expect(t, "refused 320", "closed")
}

func TestWhatCannotBeServedIsNamed(t *testing.T) {
	s := startWith(t, Config{Dial: func(context.Context) (net.Conn, Login, error) { return nil, Login{}, errors.New("refused") }}, nil)
	check(t, s.socket(t).Close()) // a health check is no trouble
	for first, want := range map[string]string{
		"\x16\x03\x01\x02\x00\x01\x00\x01": "the service spoke TLS, and the proxy is plain; use amqp:// or http://",
		"AMQP\x03\x01\x00\x00":             "the service spoke AMQP 1.0, and the proxy follows only AMQP 0-9-1",
		"CONNECT\npasscode:secret":         "the service spoke another protocol, and the proxy follows only AMQP 0-9-1",
		"GET / HTTP/1.1\r\n":               "the service spoke HTTP, and the proxy follows only AMQP 0-9-1",
		protocolHeader:                     "the proxy cannot reach the broker: refused",
	} {
		client := s.socket(t)
		must.Have(client.Write([]byte(first)))
		must.Have(io.ReadAll(client))
		s.expect(t, want)
	}
}

func TestHTTPSharesThePortAndOutlivesCut(t *testing.T) {
	entered, ended := make(chan bool), false
	s := startWith(t, Config{HTTP: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fmt.Fprint(w, r.URL.Path); r.URL.Path == "/slow" {
			close(entered)
			<-r.Context().Done()
			ended = true
		}
	})}, nil)
	client, silent := s.socket(t), s.socket(t)
	must.Have(client.Write([]byte("GE")))
	s.Cut()
	must.Have(client.Write([]byte("T /pay HTTP/1.0\r\n\r\n")))
	if answer := string(must.Have(io.ReadAll(client))); !strings.HasSuffix(answer, "\r\n/pay") {
		t.Errorf("the answer is %q", answer)
	}
	must.Have(s.socket(t).Write([]byte("GET /slow HTTP/1.0\r\n\r\n")))
	<-entered
	if s.Close(); !ended {
		t.Error("Close returned before a handler")
	}
	must.Have(io.ReadAll(silent))
}

func TestTheBrokerIsToldOnceThatTheClientHasGone(t *testing.T) {
	own, proxys := closeFrame(200, "bye"), closeFrame(200, "dlxbench proxy: the service has gone")
	for name, c := range map[string]struct{ sent, want []byte }{"in silence": {nil, proxys}, "as it closes": {own, own}} {
		t.Run(name, func(t *testing.T) {
			s, client, broker := scripted(t)
			must.Have(client.Write(c.sent))
			check(t, client.(*net.TCPConn).CloseWrite())
			receives(t, broker, c.want)
			check(t, broker.SetReadDeadline(time.Now().Add(50*time.Millisecond)))
			if n, err := broker.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
				t.Fatalf("before its answer, the broker read %d bytes more and %v", n, err)
			}
			must.Have(broker.Write(call(0, connectionClose.ok())))
			s.expect(t, "closed")
		})
	}
}
