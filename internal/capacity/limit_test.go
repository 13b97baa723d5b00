package capacity_test

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"

	"dlxbench/internal/broker/brokertest"
	"dlxbench/internal/capacity"
	"dlxbench/internal/judge"
	"dlxbench/result"
	"dlxbench/runner"
	"dlxbench/scenarios"
)

func TestMain(m *testing.M) { os.Exit(brokertest.Main(m)) }

// In each, one handler or its dependency manages 50 a second, however busy the machine is.
func TestCapacityIsTheKnownLimitForEveryKindOfQueue(t *testing.T) {
	endpoint, err := runner.ParseEndpoint(brokertest.URLs(t)[0])
	if err != nil {
		t.Fatal(err)
	}
	const slow, parking = "work: 20ms, prefetch: 2", "dead_letter: {queue: dlq}"
	var searches sync.WaitGroup
	for _, c := range [][2]string{
		{"", slow}, {"type: quorum", slow}, {"expires: 30m", slow}, {"exclusive: true, durable: false", slow}, {"auto_delete: true", slow},
		{"max_length: 3, " + parking, slow}, {"max_length: 3", slow}, {"max_bytes: 1000, overflow: reject-publish", slow},
		{"type: quorum, max_length: 3, overflow: reject-publish", slow}, {"ttl: 150ms, " + parking, slow},
		{"", "fail: {over_capacity: 50}, strategy: {type: delay, delay: 50ms, retries: 1}"},
		{"", "fail: {over_capacity: 50}, strategy: {type: delay, delay: 10ms, retries: 50}"},
	} {
		searches.Go(func() {
			t.Run(c[0]+" "+c[1], func(t *testing.T) {
				text := fmt.Sprintf("duration: 1s\nqueues: {q: {%s}, dlq: {}}\npublishers: {p: {to: q, rate: 20}}\nconsumers: {c: {queue: q, %s}}", c[0], c[1])
				if found := search(t, endpoint, text); !found.Confirmed || *found.Rate < 50/1.5 || *found.Rate > 50*1.1 {
					t.Errorf("found %v a second: %+v", *found.Rate, found)
				} else if c == [2]string{"", slow} && found.Trials > 4 {
					t.Errorf("the aim was missed: %+v", found)
				}
			})
		})
	}
	searches.Wait()
}

func search(t *testing.T, endpoint runner.Endpoint, text string) result.Capacity {
	file, err := scenarios.Parse("limit.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	plans, err := file.Plans(scenarios.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := capacity.Search{Start: capacity.OwnRate(plans[0]), Precision: 0.5}
	for rate, more := s.Next(); more; rate, more = s.Next() {
		trial := capacity.Trial(plans[0], rate, s.Precision, s.Confirms(rate))
		run, err := runner.Run(t.Context(), trial, runner.Options{Endpoints: []runner.Endpoint{endpoint}})
		if err != nil {
			t.Fatal(err)
		}
		judge.Run(run)
		failure := capacity.Assess(run, runtime.NumCPU())
		s.Record(rate, failure, capacity.AimFrom(trial, run, failure))
	}
	return s.Outcome()
}
