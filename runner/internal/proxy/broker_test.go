package proxy

import (
	"testing"
)

func TestAMessageIsFollowedFromPublishToAck(t *testing.T) {
	s := onBroker(t, nil)
	conn, ch := s.connect(t)
	check(t, ch.Confirm(false))
	s.publish(t, ch, "a")
	s.hears(t, "published a", "answered a true")
	check(t, ch.Qos(7, 0, false))
	delivery := <-must(ch.Consume(s.queue, "", false, false, false, false, nil))
	check(t, delivery.Ack(false))
	check(t, conn.Close())
	s.hears(t, "taking {Q 7 false false}", "delivered a from Q", "ack a", "left Q", "closed")
	s.holds(t, 0)
}
