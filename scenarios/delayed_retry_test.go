package scenarios

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestADelayedRetryGrowsWithTheDeliveryCount(t *testing.T) {
	const ms = time.Millisecond
	for kind, want := range map[Returns][5]time.Duration{
		AllReturns: {200 * ms, 400 * ms, 500 * ms, 500 * ms, 200 * ms}, FailedReturns: {200 * ms, 400 * ms, 500 * ms, 500 * ms, 0}, OtherReturns: {0, 0, 0, 0, 200 * ms},
	} {
		d := &DelayedRetry{kind, 200 * ms, 500 * ms}
		if got := [5]time.Duration{d.Delay(true, 1), d.Delay(true, 2), d.Delay(true, 3), d.Delay(true, 1<<60), d.Delay(false, 0)}; got != want {
			t.Errorf("%s: %v, want %v", kind, got, want)
		}
	}
}

func TestDelayedRetryIsReadOrRefusedWithItsCause(t *testing.T) {
	for queue, want := range map[string]string{
		"type: quorum, delayed_retry: {min: 2s}": "&{all 1s 1s}",
		"type: quorum, arguments: {x-delayed-retry-type: failed, x-delayed-retry-min: 2000, x-delayed-retry-max: 8000}": "&{failed 1s 4s}",
		"type: quorum, delayed_retry: {type: disabled}":                                                                 "<nil>",
		"type: quorum, arguments: {x-delayed-retry-min: 2000}":                                                          "add x-delayed-retry-type",
		"type: quorum, delayed_retry: {type: all}":                                                                      "has no min",
		"type: quorum, delayed_retry: {min: 2s, max: 1s}":                                                               "max is below min",
		"delayed_retry: {min: 2s}":                                                                                      "a classic queue has no delayed_retry",
		"type: quorum, max_length: 9, delayed_retry: {min: 2s}":                                                         "add overflow: reject-publish",
		"type: quorum, max_length: 9, overflow: reject-publish, delayed_retry: {min: 2s}":                               "&{all 1s 1s}",
	} {
		file, err := Parse("s.yaml", []byte("duration: 1s\npublishers: {p: {to: q, rate: 1}}\nqueues: {q: {"+queue+"}}"))
		if err != nil {
			t.Fatal(err)
		}
		plans, err := file.Plans(Options{TimeScale: 2})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(plans[0].Queues[0].DelayedRetry)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", queue, got, want)
		}
	}
}
