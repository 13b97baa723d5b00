package link

import (
	"net"
	"testing"
)

func TestSocketPassesOverANodeThatIsDown(t *testing.T) {
	var endpoints []Endpoint
	var listeners []net.Listener
	for range 2 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		endpoint, _ := ParseEndpoint("amqp://app:pw@" + listener.Addr().String() + "/shop")
		endpoints, listeners = append(endpoints, endpoint.In("dlxbench.abc")), append(listeners, listener)
	}
	_ = listeners[0].Close()
	conn, mechanism, response, vhost, err := NewDialer(endpoints, "abc").Socket(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, plain := conn.(*net.TCPConn); !plain || mechanism != "PLAIN" || response != "\x00app\x00pw" || vhost != "dlxbench.abc" {
		t.Errorf("got %T, %q, %q, %q", conn, mechanism, response, vhost)
	}
}
