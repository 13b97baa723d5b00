package proxy

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"go.uber.org/goleak"

	"dlxbench/internal/broker/brokertest"
	"dlxbench/internal/must"
)

const (
	prefix   = "dlxtok"
	password = "the-run's-own"
	patience = 20 * time.Second
)

func TestMain(m *testing.M) {
	if listen := os.Getenv(listenVariable); listen != "" {
		beProxy(listen)
		return
	}
	_ = flag.Set("rapid.seed", "1") // the command line can give another
	code := brokertest.Main(m)
	// The fuzzer listens for signals to the end.
	if err := goleak.Find(goleak.IgnoreAnyFunction("os/signal.NotifyContext.func1")); err != nil && code == 0 {
		println(err.Error())
		code = 1
	}
	os.Exit(code)
}

// token is the one that a diary calls name.
func token(name string) string { return prefix + name + strings.Repeat("2", 10-len(name)) }

// diary is a watcher that writes down its calls, and gives the verdicts that are set for some of them.
type diary struct {
	mu       sync.Mutex
	lines    []string
	verdicts map[string]Verdict
	inspect  func(*Message)
}

func (d *diary) note(format string, args ...any) Verdict {
	d.mu.Lock()
	defer d.mu.Unlock()
	line := fmt.Sprintf(format, args...)
	d.lines = append(d.lines, line)
	return d.verdicts[line]
}

func (d *diary) entryOf(m *Message) entry {
	if d.inspect != nil {
		d.inspect(m)
	}
	var names []string
	for _, token := range m.Tokens {
		names = append(names, strings.TrimRight(string(token[prefixSize:]), "2"))
	}
	return entry{d, strings.Join(names, "+")}
}

func (d *diary) Declared(what Declaration)  { d.note("declared %v", what) }
func (d *diary) Taking(s Subscription)      { d.note("taking %v", s) }
func (d *diary) Left(s Subscription)        { d.note("left %s", s.Queue) }
func (d *diary) Returned(m *Message)        { d.note("returned %s", d.entryOf(m).name) }
func (d *diary) Refused(code int, _ string) { d.note("refused %d", code) }
func (d *diary) Closed()                    { d.note("closed") }

func (d *diary) Delivered(m *Message, queue string, _ bool) (Receipt, Verdict) {
	if e := d.entryOf(m); e.name != "" {
		return e, d.note("delivered %s from %s", e.name, queue)
	}
	return nil, Pass
}

func (d *diary) Published(m *Message, _ bool) (Promise, Verdict) {
	if e := d.entryOf(m); e.name != "" {
		return e, d.note("published %s", e.name)
	}
	return nil, Pass
}

type entry struct {
	*diary
	name string
}

func (e entry) Abandoned()                     { e.note("abandoned %s", e.name) }
func (e entry) Unanswered()                    { e.note("unanswered %s", e.name) }
func (e entry) Answered(accepted bool) Verdict { return e.note("answered %s %v", e.name, accepted) }

func (e entry) Settled(s Settlement) Verdict {
	if s.Requeue {
		s.Method += "-requeue"
	}
	return e.note("%s %s", s.Method, e.name)
}

// expect waits for so many lines, and requires them to be all that is new.
func (d *diary) expect(t testing.TB, want ...string) {
	t.Helper()
	eventually(func() bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		return len(d.lines) >= len(want)
	})
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Equal(d.lines, want) {
		t.Fatalf("the watcher heard\n\t%s\nand should have heard\n\t%s", strings.Join(d.lines, "\n\t"), strings.Join(want, "\n\t"))
	}
	d.lines = nil
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func addressOf(uri amqp.URI) string { return net.JoinHostPort(uri.Host, fmt.Sprint(uri.Port)) }

func brokerDialer(url string) func(context.Context) (net.Conn, Login, error) {
	uri := must.Have(amqp.ParseURI(url))
	return func(ctx context.Context) (net.Conn, Login, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", addressOf(uri))
		return conn, Login{"PLAIN", uri.PlainAuth().Response(), uri.Vhost}, err
	}
}

// stage is a proxy with a diary, which also has its troubles.
type stage struct {
	*Proxy
	*diary
	direct *amqp.Channel // to the broker, around the proxy
	queue  string
}

func startWith(t testing.TB, config Config, verdicts map[string]Verdict) *stage {
	s := &stage{diary: &diary{verdicts: verdicts}}
	config.Password, config.TokenPrefix = password, prefix
	config.Watch = func() Watcher { return s.diary }
	config.Trouble = func(err error) { s.note("%v", err) }
	s.Proxy = must.Have(Start(config))
	t.Cleanup(s.Close)
	return s
}

// onBroker is a stage before the real broker, with a queue that holds the named messages.
func onBroker(t testing.TB, verdicts map[string]Verdict, waiting ...string) *stage {
	url := brokertest.URLs(t)[0]
	s := startWith(t, Config{Dial: brokerDialer(url)}, verdicts)
	conn := must.Have(amqp.Dial(url))
	s.direct, s.queue = must.Have(conn.Channel()), "proxy-test."+rand.Text()
	must.Have(s.direct.QueueDeclare(s.queue, true, false, false, false, nil))
	t.Cleanup(func() {
		_, _ = s.direct.QueueDelete(s.queue, false, false, false)
		_ = conn.Close()
	})
	s.publish(t, s.direct, waiting...)
	s.holds(t, len(waiting))
	return s
}

func (s *stage) dial(config amqp.Config) (*amqp.Connection, error) {
	if config.SASL == nil {
		config.SASL = []amqp.Authentication{&amqp.PlainAuth{Username: "anyone", Password: password}}
	}
	return amqp.DialConfig("amqp://"+s.Addr().String()+"/no-such-vhost", config)
}

func (s *stage) connect(t testing.TB) (*amqp.Connection, *amqp.Channel) {
	conn := must.Have(s.dial(amqp.Config{}))
	t.Cleanup(func() { _ = conn.Close() })
	return conn, must.Have(conn.Channel())
}

func (s *stage) publish(t testing.TB, ch *amqp.Channel, names ...string) {
	t.Helper()
	for _, name := range names {
		check(t, ch.Publish("", s.queue, false, false, amqp.Publishing{Body: []byte(token(name))}))
	}
}

// holds waits until so many messages are ready in the queue.
func (s *stage) holds(t testing.TB, want int) {
	t.Helper()
	var got int
	if !eventually(func() bool {
		got = must.Have(s.direct.QueueDeclarePassive(s.queue, true, false, false, false, nil)).Messages
		return got == want
	}) {
		t.Fatalf("the queue holds %d messages, not %d", got, want)
	}
}

// hears is expect, with Q for the name of the queue.
func (s *stage) hears(t testing.TB, want ...string) {
	t.Helper()
	for i := range want {
		want[i] = strings.ReplaceAll(want[i], "Q", s.queue)
	}
	s.expect(t, want...)
}
