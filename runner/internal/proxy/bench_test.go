package proxy

import (
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/shirou/gopsutil/v4/process"

	"dlxbench/internal/broker/brokertest"
	"dlxbench/internal/must"
	"dlxbench/runner/internal/usage"
)

var (
	benchRounds = flag.Int("rounds", 5, "runs of BenchmarkHop for each hop and rate")
	benchLength = flag.Duration("length", 8*time.Second, "length of a run of BenchmarkHop")
)

// These make the test binary a proxy and no more, so that its CPU can be told from the load's.
const (
	listenVariable = "DLXBENCH_BENCH_LISTEN"
	brokerVariable = "DLXBENCH_BENCH_BROKER"
)

// beProxy serves until its input ends.
func beProxy(listen string) {
	defer usage.Govern()() // as the command does
	p := must.Have(Start(Config{
		Listen: listen, Dial: brokerDialer(os.Getenv(brokerVariable)), TokenPrefix: prefix, Watch: func() Watcher { return idle{} },
	}))
	_, _ = io.Copy(io.Discard, os.Stdin)
	p.Close()
}

// hop is a way from a consumer to the broker, with what was measured on it in each round.
type hop struct {
	name, url    string
	process      *process.Process // nil for the direct way
	latency, cpu []float64        // in microseconds: the median, and for each message
}

// BenchmarkHop measures what a proxy before a consumer adds to a delivery and its ack.
// TOXIPROXY, the path of toxiproxy-server, adds that as a peer. Run it with -benchtime 1x.
func BenchmarkHop(b *testing.B) {
	url := brokertest.URLs(b)[0]
	hops := []hop{{name: "direct", url: url}, startHop(b, "proxy", url, func(listen, _ string) *exec.Cmd {
		cmd := exec.Command(must.Have(os.Executable()))
		cmd.Env = append(os.Environ(), listenVariable+"="+listen, brokerVariable+"="+url)
		must.Have(cmd.StdinPipe())
		return cmd
	})}
	if path := os.Getenv("TOXIPROXY"); path != "" {
		hops = append(hops, startHop(b, "toxiproxy", url, func(listen, broker string) *exec.Cmd {
			config := filepath.Join(b.TempDir(), "toxiproxy.json")
			check(b, os.WriteFile(config, fmt.Appendf(nil, `[{"name": "amqp", "listen": %q, "upstream": %q, "enabled": true}]`, listen, broker), 0o600))
			return exec.Command(path, "-host", "127.0.0.1", "-port", "0", "-config", config)
		}))
	}
	for _, rate := range []int{1000, 10000} {
		b.Run(fmt.Sprint("rate=", rate), func(b *testing.B) {
			hops := slices.Clone(hops)
			for range *benchRounds { // in turns, so that a drift of the machine falls on all alike
				for i := range hops {
					hops[i].measure(b, url, rate)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(hops[0].latency), "direct-µs")
			for _, h := range hops[1:] {
				b.ReportMetric(median(h.latency)-median(hops[0].latency), h.name+"-added-µs")
				b.ReportMetric(median(h.cpu), h.name+"-cpu-µs/msg")
			}
		})
	}
}

func startHop(b *testing.B, name, url string, command func(listen, broker string) *exec.Cmd) hop {
	free := must.Have(net.Listen("tcp", "127.0.0.1:0"))
	listen := free.Addr().(*net.TCPAddr)
	check(b, free.Close())
	uri := must.Have(amqp.ParseURI(url))
	cmd := command(listen.String(), addressOf(uri))
	check(b, cmd.Start())
	b.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	uri.Host, uri.Port = listen.IP.String(), listen.Port
	if !eventually(func() bool {
		conn, err := amqp.Dial(uri.String())
		return err == nil && conn.Close() == nil
	}) {
		b.Fatalf("%s does not lead to the broker", name)
	}
	return hop{name: name, url: uri.String(), process: must.Have(process.NewProcess(int32(cmd.Process.Pid)))}
}

// measure publishes straight to the broker, and consumes through the hop.
func (h *hop) measure(b *testing.B, url string, rate int) {
	publisher, consumer := must.Have(amqp.Dial(url)), must.Have(amqp.Dial(h.url))
	defer publisher.Close()
	defer consumer.Close()
	out, in := must.Have(publisher.Channel()), must.Have(consumer.Channel())
	queue := must.Have(in.QueueDeclare("", false, true, true, false, nil)).Name
	check(b, in.Qos(100, 0, false))
	deliveries := must.Have(in.Consume(queue, "", false, false, false, false, nil))

	count := int(benchLength.Seconds() * float64(rate))
	start, before := time.Now(), h.cpuSeconds()
	sent := make(chan error, 1)
	go func() {
		var err error
		message := amqp.Publishing{Headers: amqp.Table{"id": token("a")}, Body: make([]byte, 256)}
		for n := 0; n < count && err == nil; n++ {
			time.Sleep(time.Duration(n)*time.Second/time.Duration(rate) - time.Since(start))
			binary.BigEndian.PutUint64(message.Body, uint64(time.Since(start)))
			err = out.Publish("", queue, false, false, message)
		}
		sent <- err
	}()
	giveUp := time.AfterFunc(*benchLength+patience, func() { _ = consumer.Close() })
	defer giveUp.Stop()
	latencies := make([]float64, count)
	for n := range latencies {
		delivery, open := <-deliveries
		if !open {
			b.Fatalf("%s carried only %d of %d messages", h.name, n, count)
		}
		latencies[n] = (time.Since(start) - time.Duration(binary.BigEndian.Uint64(delivery.Body))).Seconds() * 1e6
		check(b, delivery.Ack(false))
	}
	check(b, <-sent)
	h.latency = append(h.latency, median(latencies))
	h.cpu = append(h.cpu, (h.cpuSeconds()-before)*1e6/float64(count))
}

func (h *hop) cpuSeconds() float64 {
	if h.process == nil {
		return 0
	}
	times := must.Have(h.process.Times())
	return times.User + times.System
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
