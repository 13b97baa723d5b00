package runner_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
	"dlxbench/result"
	"dlxbench/runner"
)

// systemAccount is what ps says of a process. It has only whole seconds, so user and kernel come from the file that it reads.
type systemAccount struct{ seconds, user, kernel, memory float64 }

func accountOf(t *testing.T, pid int) (a systemAccount) {
	out, err := exec.Command("ps", "-o", "times=,rss=", "-p", strconv.Itoa(pid)).Output()
	must(t, err)
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	must(t, err)
	ticks := strings.Fields(string(stat[strings.LastIndex(string(stat), ")"):]))[12:14]
	_, err = fmt.Sscan(string(out)+" "+strings.Join(ticks, " "), &a.seconds, &a.memory, &a.user, &a.kernel)
	must(t, err)
	return systemAccount{a.seconds, a.user / 100, a.kernel / 100, a.memory * 1024}
}

func metricsMeter(t *testing.T, options runner.Options, urls ...string) (*runner.Meter, error) {
	var exporters []*runner.Exporter
	for _, url := range urls {
		exporter, err := runner.ParseExporter(url, options.Endpoints[0])
		must(t, err)
		exporters = append(exporters, exporter)
	}
	return runner.MeterMetrics(t.Context(), exporters, options.Endpoints)
}

func TestTheBrokersCostAgreesWithPS(t *testing.T) {
	cluster := brokertest.Own(t, broker.Options{
		Version: os.Getenv("DLXBENCH_TEST_BROKER_VERSION"), Prometheus: true, Settings: []string{"{collect_statistics_interval, 500}"},
	})
	options := optionsFor(t, cluster)
	byMetrics, err := metricsMeter(t, options, cluster.PrometheusURL(1))
	must(t, err)
	for source, meter := range map[result.Source]*runner.Meter{result.FromProcesses: runner.MeterProcesses(t.Context(), cluster), result.FromMetrics: byMetrics} {
		var last systemAccount
		var peak float64
		first := accountOf(t, cluster.PID(1))
		options.Meter, options.Observe = meter, func(p result.Progress) {
			switch {
			case p.Sample != nil:
				peak = max(peak, accountOf(t, cluster.PID(1)).memory)
			case p.Phase == result.Counting && last.memory == 0:
				last = accountOf(t, cluster.PID(1))
			}
		}
		// A steady load, since the plugin would miss a brief peak of memory.
		run := playWith(t.Context(), t, plan(t, `queues: {q: {}}
publishers: {p: {to: q, rate: 4000, messages: 16000, in_flight: 200}}
consumers: {c: {queue: q, prefetch: 200}}`), options)
		b, user, kernel := run.Broker, last.user-first.user, last.kernel-first.kernel
		if b.Source != source || b.CPU == nil || b.MaxMemory == nil || b.CPUPerMessage == nil {
			t.Fatalf("from %s: %+v", source, b)
		}
		t.Logf("from %s: %.2f s (%.3f idle), %d bytes; ps: %.0f s (%.2f user, %.2f kernel), %.0f bytes", source, *b.CPU, *b.IdleCPU, *b.MaxMemory, last.seconds-first.seconds, user, kernel, peak)
		want := user
		if source == result.FromProcesses {
			want += kernel
		}
		if math.Abs(*b.CPU/want-1) > 0.1 || math.Abs(float64(*b.MaxMemory)/peak-1) > 0.1 || math.Abs(last.seconds-first.seconds-user-kernel) > 1.1 {
			t.Errorf("from %s, the figures differ by over 10%%", source)
		}
		equal(t, "the CPU a message", *b.CPUPerMessage, (*b.CPU-*b.IdleCPU)/float64(run.Publish.Count))
	}

	withLogin := strings.Replace(cluster.PrometheusURL(1), "//", "//me:hunter2@", 1)
	for want, urls := range map[string][]string{
		"give each node once":       {withLogin, withLogin + "/metrics"},
		"answered 404":              {withLogin + "/nothing"},
		"does not have the metrics": {withLogin + "/metrics/detailed"},
	} {
		if _, err := metricsMeter(t, options, urls...); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := metricsMeter(t, sharedOptions(t), withLogin); err == nil || !strings.Contains(err.Error(), "belongs to the cluster") {
		t.Errorf("the metrics of another broker gave %v", err)
	}
}

func TestTheBrokersCostSpansAKillAndAllNodes(t *testing.T) {
	cluster := brokertest.Own(t, broker.Options{Nodes: 2})
	options := optionsFor(t, cluster)
	options.Meter = runner.MeterProcesses(t.Context(), cluster)
	killed, before := cluster.PID(2), []systemAccount{accountOf(t, cluster.PID(1)), accountOf(t, cluster.PID(2))}
	var survivor, revived systemAccount
	options.Observe = at(result.Counting, func() { survivor, revived = accountOf(t, cluster.PID(1)), accountOf(t, cluster.PID(2)) })
	run := playWith(t.Context(), t, plan(t, `duration: 2s
drain: 90s
queues: {q: {}}
publishers: {p: {to: q, rate: 50}}
consumers: {c: {queue: q}}
faults: [{at: 500ms, do: broker-kill, target: 2, for: 1s}]`), options)
	want := survivor.user + survivor.kernel - before[0].user - before[0].kernel + revived.user + revived.kernel
	if b := run.Broker; cluster.PID(2) == killed || b.CPU == nil || math.Abs(*b.CPU/want-1) > 0.1 || float64(*b.MaxMemory) < 0.9*(before[0].memory+before[1].memory) {
		t.Fatalf("got %+v, want %.2f s of CPU and the memory of %+v", b, want, before)
	}
	for _, s := range run.Series {
		if s.Broker != nil && (s.Broker.Cores < 0 || s.Broker.Disk != nil && *s.Broker.Disk < 0) {
			t.Errorf("at %.2f s: %+v", s.T, s.Broker)
		}
	}
}

func TestWithoutAMeterTheBrokerIsNotMeasured(t *testing.T) {
	run := play(t, "queues: {q: {}}\npublishers: {p: {to: q, rate: 100, messages: 30}}\nconsumers: {c: {queue: q}}")
	equal(t, "the broker", run.Broker, result.Broker{Version: run.Broker.Version})
	equal(t, "its sample", run.Series[0].Broker, nil)
}
