package metrics

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"dlxbench/result"
)

func listen(t *testing.T, addr string) *Server {
	t.Helper()
	s, err := Listen(addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func scrape(t *testing.T, s *Server, want ...string) string {
	t.Helper()
	response, err := http.Get("http://" + s.Addr() + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s, %v: %s", response.Status, err, body)
	}
	for _, line := range want {
		if !strings.Contains(string(body), "\ndlxbench_"+line+"\n") {
			t.Errorf("no %s in:\n%s", line, body)
		}
	}
	return string(body)
}

func play(s *Server, variant string, count int64) {
	times := result.Dist{Count: count, Mean: 0.5, P99: 0.75}
	flow := result.Flow{Route: result.Route{From: "q", Move: result.MoveReject, To: []string{"q.dlq"}}, Count: count}
	s.Observe(variant, result.Progress{Phase: result.Declaring})
	s.Observe(variant, result.Progress{Phase: result.Publishing, Run: &result.Run{
		Publish: result.Publish{Count: count}, Latency: &result.Latency{Dist: times}, RetriedLatency: &times,
		Delays: map[string]*result.Delay{`a"b\`: {Late: &times}, "idle": {}},
		Queues: map[string]*result.Queue{"q": {Role: result.RoleWork, Depth: &count}, "unpolled": {}},
		Flows:  []result.Flow{flow, flow},
	}})
	s.Observe(variant, result.Progress{Phase: result.Cleaning})
}

func TestCountersAddUpOverRepeatsAndGaugesDoNot(t *testing.T) {
	s := listen(t, "0")
	play(s, "a", 100)
	scrape(t, s, `messages_published_total{variant="a"} 100`)
	play(s, "a", 10)
	play(s, "b", 7)
	play(s, "a", 2)
	body := scrape(t, s,
		`messages_published_total{variant="a"} 112`, `messages_published_total{variant="b"} 7`,
		`flow_messages_total{dead_end="",from="q",move="reject",to="q.dlq",variant="a"} 224`,
		`queue_depth_messages{queue="q",role="work",variant="a"} 2`, `phase{phase="cleaning up",variant="a"} 1`,
		`latency_seconds{variant="a",quantile="0.99"} 0.75`, `latency_seconds_sum{variant="a"} 56`,
		`lateness_seconds_count{queue="a\"b\\",variant="a"} 112`)
	for _, stale := range []string{`role="work",variant="b"`, `variant="b",quantile`, "unpolled", "idle"} {
		if strings.Contains(body, stale) {
			t.Errorf("%s is exposed, though nothing measures it now", stale)
		}
	}
}

// promlint is the linter behind `promtool check metrics`.
func TestPrometheusAcceptsTheOutput(t *testing.T) {
	s := listen(t, "0")
	play(s, "a", 100)
	play(s, "b", 10)
	problems, err := promlint.New(strings.NewReader(scrape(t, s, `deliveries_total{variant="b"} 0`))).Lint()
	if err != nil || len(problems) > 0 {
		t.Errorf("%v: %v", err, problems)
	}
}

func TestAPortAloneMeansLoopback(t *testing.T) {
	for _, addr := range []string{"0", ":0"} {
		if got := listen(t, addr).Addr(); !strings.HasPrefix(got, "127.0.0.1:") {
			t.Errorf("%s listens on %s", addr, got)
		}
	}
	for _, addr := range []string{"", "localhost", "70000", "127.0.0.1:", listen(t, "0").Addr()} {
		if _, err := Listen(addr); err == nil {
			t.Errorf("%q was accepted", addr)
		}
	}
}
