package runner_test

import (
	"strings"
	"testing"

	"dlxbench/runner"
)

func TestAServiceThatIsNeverReadyIsExplained(t *testing.T) {
	t.Parallel()
	const tail = "The end of its output:\nthe puppet is up"
	// The first of each is the service, and the rest must be in the error.
	atOnce(t, map[string][]string{
		"does not start": {"command: [./no-such-program], queue: orders", "did not start", "no-such-program"},
		"exits":          {"command: [PUPPET, exit], queue: orders", "exit status 3", tail},
		"never connects": {"command: [PUPPET, idle], queue: orders, start_timeout: 10s", "not connected", "AMQP_URL", tail},
		"speaks TLS":     {"command: [PUPPET, tls], queue: orders", "spoke TLS", tail},
		"another queue":  {"command: [PUPPET], queue: other, start_timeout: 10s", `it takes from ["orders"]`, tail},
		"no such queue":  {"command: [PUPPET, no-declare], queue: orders", "the broker answered it with 404", tail},
		"nobody comes":   {"listen: '127.0.0.1:0', queue: orders, start_timeout: 100ms", "nothing is connected"},
	}, func(t *testing.T, c []string) {
		run, err := runner.Run(t.Context(), plan(t, withPrograms(t, orders+"services: {worker: {"+c[0]+"}}")), managedOptions(t))
		if run != nil || err == nil {
			t.Fatalf("it ran, with the error %v", err)
		}
		for _, want := range c[1:] {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("the error lacks %q: %v", want, err)
			}
		}
	})
}
