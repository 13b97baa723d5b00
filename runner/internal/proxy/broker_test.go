package proxy

import (
	"bytes"
	"context"
	"errors"
	"net"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/broker/brokertest"
	"dlxbench/internal/must"
)

// take consumes the messages that wait in the queue.
func (s *stage) take(t *testing.T, ch *amqp.Channel, names ...string) {
	t.Helper()
	deliveries := must.Have(ch.Consume(s.queue, "", false, false, false, false, nil))
	want := []string{"taking {Q 0 false false}"}
	for _, name := range names {
		<-deliveries
		want = append(want, "delivered "+name+" from Q")
	}
	s.hears(t, want...)
}

func TestAMessageIsFollowedFromPublishToAck(t *testing.T) {
	s := onBroker(t, nil)
	conn, ch := s.connect(t)
	check(t, ch.Confirm(false))
	s.publish(t, ch, "a")
	s.hears(t, "published a", "answered a true")
	check(t, ch.Qos(7, 0, false))
	delivery := <-must.Have(ch.Consume(s.queue, "", false, false, false, false, nil))
	check(t, delivery.Ack(false))
	check(t, conn.Close())
	s.hears(t, "taking {Q 7 false false}", "delivered a from Q", "ack a", "left Q", "closed")
	s.holds(t, 0)
}

func TestTheWatcherAndTheBrokerAgreeOnWhatIsSettled(t *testing.T) {
	for name, c := range map[string]struct {
		verdicts map[string]Verdict
		do       func(*amqp.Channel) error
		want     []string
		left     int
	}{
		"multiple after single": {nil, func(ch *amqp.Channel) error {
			return errors.Join(ch.Reject(2, false), ch.Ack(3, true), ch.Close())
		}, []string{"reject b", "ack a", "ack c", "left Q"}, 0},
		"tag 0": {nil, func(ch *amqp.Channel) error {
			return errors.Join(ch.Nack(0, true, false), ch.Close())
		}, []string{"nack a", "nack b", "nack c", "left Q"}, 0},
		"an unknown tag": {nil, func(ch *amqp.Channel) error {
			defer ch.Ack(1, false) //nolint:errcheck // the channel may have closed
			return ch.Ack(9, true)
		}, []string{"refused 406", "abandoned a", "abandoned b", "abandoned c", "left Q"}, 3},
		"rollback and commit": {nil, func(ch *amqp.Channel) error {
			return errors.Join(ch.Tx(), ch.Ack(2, true), ch.TxRollback(), ch.Ack(2, false), ch.TxCommit(), ch.Ack(3, false), ch.Close())
		}, []string{"ack b", "abandoned a", "abandoned c", "left Q"}, 2},
		"cut after": {map[string]Verdict{"ack a": CutAfter}, func(ch *amqp.Channel) error {
			defer ch.Ack(3, false) //nolint:errcheck // the connection may have ended
			return ch.Ack(2, true)
		}, []string{"ack a", "ack b", "abandoned c", "left Q", "closed"}, 1},
		"the strongest cut": {map[string]Verdict{"ack b": CutBefore, "ack c": CutAfter}, func(ch *amqp.Channel) error {
			return errors.Join(ch.Ack(1, false), ch.Ack(3, true))
		}, []string{"ack a", "ack b", "ack c", "abandoned b", "abandoned c", "left Q", "closed"}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			s := onBroker(t, c.verdicts, "a", "b", "c")
			_, ch := s.connect(t)
			s.take(t, ch, "a", "b", "c")
			check(t, c.do(ch))
			s.hears(t, c.want...)
			s.holds(t, c.left)
		})
	}
}

func TestPollingRecoverAndCancel(t *testing.T) {
	s := onBroker(t, nil)
	_, ch := s.connect(t)
	get := func() {
		_, _, err := ch.Get("", false)
		check(t, err)
	}
	must.Have(ch.QueueDeclarePassive(s.queue, true, false, false, false, nil))
	get()
	s.publish(t, s.direct, "a")
	s.holds(t, 1)
	get()
	check(t, ch.Recover(true)) //nolint:staticcheck // services still send it
	s.hears(t, "taking {Q 0 false true}", "delivered a from Q", "abandoned a")
	<-must.Have(ch.Consume(s.queue, "mine", true, false, false, true, nil))
	check(t, ch.Cancel("mine", false))
	s.hears(t, "taking {Q 0 true false}", "delivered a from Q", "left Q")
}

// A classic queue that is deleted just after a consume does not always cancel it, so this is a quorum queue.
func TestTheBrokersCancelIsHeard(t *testing.T) {
	s := onBroker(t, nil)
	_, ch := s.connect(t)
	must.Have(s.direct.QueueDelete(s.queue, false, false, false))
	must.Have(s.direct.QueueDeclare(s.queue, true, false, false, false, amqp.Table{"x-queue-type": "quorum"}))
	s.publish(t, s.direct, "a")
	deliveries := must.Have(ch.Consume(s.queue, "", true, false, false, false, nil))
	<-deliveries
	must.Have(s.direct.QueueDelete(s.queue, false, false, false))
	s.hears(t, "taking {Q 0 true false}", "delivered a from Q", "left Q")
}

func TestOnlyAcceptedDeclarationsAreTold(t *testing.T) {
	s := onBroker(t, nil)
	_, ch := s.connect(t)
	made := must.Have(ch.QueueDeclare("", false, true, true, false, amqp.Table{"x-message-ttl": 5})).Name
	check(t, errors.Join(
		ch.ExchangeDeclare(s.queue, "topic", true, false, false, true, nil),
		ch.QueueBind("", "", s.queue, false, nil),
		ch.QueueUnbind(made, made, s.queue, nil),
		ch.ExchangeBind(s.queue, "k", "amq.topic", false, nil),
		ch.ExchangeUnbind(s.queue, "k", "amq.topic", false, nil),
		ch.ExchangeDelete(s.queue, false, false)))
	must.Have(ch.QueueDelete("", false, false, false))
	if _, err := ch.QueueDeclare(s.queue, true, false, false, false, amqp.Table{"x-max-length": 1}); err == nil {
		t.Fatal("the broker took other arguments for the queue")
	}
	want := strings.NewReplacer("M", made, "X", s.queue).Replace(
		`declared {queue.declare M    false true true map[x-message-ttl:5]}
declared {exchange.declare X topic   true false false map[]}
declared {queue.bind M  X M false false false map[]}
declared {queue.unbind M  X M false false false map[]}
declared {exchange.bind X  amq.topic k false false false map[]}
declared {exchange.unbind X  amq.topic k false false false map[]}
declared {exchange.delete X    false false false map[]}
declared {queue.delete M    false false false map[]}
refused 406`)
	s.expect(t, strings.Split(want, "\n")...)
}

func TestAWithheldPublishIsNeverConfirmedAndTheRestAre(t *testing.T) {
	s := onBroker(t, map[string]Verdict{"published b": Withhold})
	_, ch := s.connect(t)
	check(t, ch.Confirm(false))
	var confirms []*amqp.DeferredConfirmation
	for _, body := range append([]string{"", token("b")}, make([]string, 200)...) {
		confirms = append(confirms, must.Have(ch.PublishWithDeferredConfirm("", s.queue, false, false, amqp.Publishing{DeliveryMode: 2, Body: []byte(body)})))
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for i, confirm := range confirms {
		if i != 1 && !must.Have(confirm.WaitContext(ctx)) {
			t.Fatalf("publish %d was refused", i)
		}
	}
	if confirms[1].Acked() {
		t.Error("the withheld publish was confirmed")
	}
	s.holds(t, 201)
	s.Cut()
	s.hears(t, "published b", "unanswered b", "closed")
}

func TestPublishesInATransactionAreToldAtTheCommit(t *testing.T) {
	s := onBroker(t, map[string]Verdict{"published d": Withhold}, "a")
	_, ch := s.connect(t)
	_, _, err := ch.Get(s.queue, false)
	check(t, errors.Join(err, ch.Tx()))
	s.publish(t, ch, "x")
	check(t, ch.TxRollback())
	s.publish(t, ch, "b", "c")
	check(t, ch.TxCommit())
	s.hears(t, "taking {Q 0 false true}", "delivered a from Q", "published b", "published c", "answered b true", "answered c true")

	s.publish(t, ch, "d")
	check(t, ch.Ack(1, false))
	committed := make(chan error)
	go func() { committed <- ch.TxCommit() }()
	s.hears(t, "published d")
	select {
	case err := <-committed:
		t.Fatalf("the commit of a withheld publish was answered: %v", err)
	case <-time.After(100 * time.Millisecond):
	}
	s.Cut()
	<-committed
	s.hears(t, "abandoned a", "unanswered d", "left Q", "closed")
	s.holds(t, 3)
}

func TestALargeMessageComesBackWholeWithItsTokensAndHeaders(t *testing.T) {
	s := onBroker(t, nil)
	headers := amqp.Table{
		"id": token("h"), "t": true, "B": byte(1), "b": int8(-1), "s": int16(-2), "I": int32(-3), "l": int64(-4),
		"u": uint16(5), "i": uint32(6), "f": float32(.5), "d": .25, "D": amqp.Decimal{Scale: 2, Value: -7}, "V": nil,
		"T": time.Unix(1e9, 0), "x": []byte{1}, "A": []any{"a", amqp.Table{"n": int64(1)}},
	}
	var seen []Message
	read := amqp.Table{}
	s.inspect = func(m *Message) {
		seen = append(seen, Message{Exchange: m.Exchange, Key: m.Key, Persistent: m.Persistent, Expiration: m.Expiration})
		for name := range headers {
			read[name] = m.Headers().Get(name).Decode()
		}
	}
	conn := must.Have(s.dial(amqp.Config{FrameSize: 8192}))
	ch := must.Have(conn.Channel())
	returns := ch.NotifyReturn(make(chan amqp.Return, 1))
	body := bytes.Repeat([]byte{'.'}, 3<<20)
	copy(body[8192-8-5:], token("across"))
	copy(body[len(body)-TokenSize:], token("last"))
	check(t, ch.Publish("amq.direct", s.queue, true, false, amqp.Publishing{
		ContentType: "a", Headers: headers, DeliveryMode: 2, Priority: 1, ReplyTo: "b", Expiration: "900", Body: body,
	}))
	back := <-returns
	check(t, conn.Close())
	s.hears(t, "published h+across+last", "returned h+across+last", "closed")
	want := Message{Exchange: "amq.direct", Key: s.queue, Persistent: true, Expiration: "900"}
	if !bytes.Equal(back.Body, body) || !reflect.DeepEqual(read, back.Headers) || !reflect.DeepEqual(seen, []Message{want, want}) {
		t.Errorf("read %+v with\n%#v\nand the client has %d bytes with\n%#v", seen, read, len(back.Body), back.Headers)
	}
}

// lent is a socket that outlives the client that uses it.
type lent struct{ net.Conn }

func (lent) Close() error { return nil }

func TestTheLastAckOfAClientThatDiesReachesTheBroker(t *testing.T) {
	for name, last := range map[string][]byte{"in silence": nil, "as it closes": closeFrame(replySuccess, "")} {
		t.Run(name, func(t *testing.T) {
			// The broker is still busy with the first acks when the connection ends.
			names := slices.Repeat([]string{"a"}, 500)
			s := onBroker(t, nil, append(names, "b")...)
			socket := must.Have(net.Dial("tcp", s.Addr().String()))
			conn := must.Have(s.dial(amqp.Config{Dial: func(_, _ string) (net.Conn, error) { return lent{socket}, nil }}))
			s.take(t, must.Have(conn.Channel()), append(names, "b")...)
			check(t, socket.(*net.TCPConn).CloseRead())
			eventually(conn.IsClosed)
			var acks []byte
			var want []string
			for i := range names {
				acks, want = append(acks, call(1, basicAck, uint64(i+1), noBits)...), append(want, "ack a")
			}
			must.Have(socket.Write(append(acks, last...)))
			check(t, errors.Join(socket.(*net.TCPConn).SetLinger(0), socket.Close()))
			s.hears(t, append(want, "abandoned b", "left Q", "closed")...)
			s.holds(t, 1)
		})
	}
}

func TestOnlyThePasswordIsAdmitted(t *testing.T) {
	s := onBroker(t, nil)
	for _, auth := range []amqp.Authentication{&amqp.PlainAuth{Password: "guest"}, &amqp.PlainAuth{}, &amqp.AMQPlainAuth{Password: password + "x"}} {
		_, err := s.dial(amqp.Config{SASL: []amqp.Authentication{auth}})
		if refusal, is := errors.AsType[*amqp.Error](err); !is || refusal.Code != amqp.AccessRefused {
			t.Fatalf("%+v got %v", auth, err)
		}
		s.hears(t, "the service sent a wrong password")
	}
	conn := must.Have(s.dial(amqp.Config{SASL: []amqp.Authentication{&amqp.AMQPlainAuth{Password: password}}}))
	check(t, conn.UpdateSecret("new", "a test"))
	check(t, conn.Close())
	s.hears(t, "closed")
}

func TestTheBrokersRefusalOfTheProxyIsTrouble(t *testing.T) {
	dial := brokerDialer(brokertest.URLs(t)[0])
	s := startWith(t, Config{Dial: func(ctx context.Context) (net.Conn, Login, error) {
		conn, login, err := dial(ctx)
		login.VHost = "absent"
		return conn, login, err
	}}, nil)
	if _, err := s.dial(amqp.Config{}); err == nil {
		t.Fatal("the connection opened")
	}
	s.expect(t, "the broker refused the proxy's connection: 530 NOT_ALLOWED - vhost absent not found")
}
