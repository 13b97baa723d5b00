// Package brokertest gives tests a real RabbitMQ. A broker that cannot be
// started fails the test; only -short and a given broker skip it.
package brokertest

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"

	"dlxbench/internal/broker"
)

// sharedBroker is started by the first test that needs it.
type sharedBroker struct {
	options broker.Options
	once    sync.Once
	cluster *broker.Cluster
	err     error
}

var (
	underMain bool
	plain     sharedBroker
	managed   = sharedBroker{options: broker.Options{Management: true}}
)

// Main runs the tests, stops the shared brokers and returns the exit code.
// A package that uses Shared calls it from TestMain.
func Main(m *testing.M) int {
	underMain = true
	code := m.Run()
	for _, shared := range []*sharedBroker{&plain, &managed} {
		if shared.cluster == nil {
			continue
		}
		if err := shared.cluster.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, "stop the shared broker:", err)
			code = max(code, 1)
		}
	}
	return code
}

// urlVariable names a broker that the tests did not start, such as one of a release that cannot be installed.
const urlVariable = "DLXBENCH_TEST_URL"

// URLs are those of the broker in urlVariable, or else of the shared one.
func URLs(t testing.TB) []string {
	t.Helper()
	if url := os.Getenv(urlVariable); url != "" {
		return []string{url}
	}
	return Shared(t).URLs()
}

// Shared returns the test binary's one broker, and starts it on first use.
// A test that would disturb others uses Own.
func Shared(t testing.TB) *broker.Cluster {
	t.Helper()
	return plain.get(t)
}

// Managed is like Shared, for a second broker that has ManagementURLs.
func Managed(t testing.TB) *broker.Cluster {
	t.Helper()
	return managed.get(t)
}

func (shared *sharedBroker) get(t testing.TB) *broker.Cluster {
	t.Helper()
	SkipIfShort(t)
	if !underMain {
		t.Fatal("nothing would stop the shared broker; call brokertest.Main from TestMain")
	}
	shared.once.Do(func() {
		shared.cluster, shared.err = broker.Start(context.Background(), shared.options)
	})
	if shared.err != nil {
		t.Fatalf("start the shared broker: %v", shared.err)
	}
	return shared.cluster
}

// Own starts a broker for this test alone, and stops it when the test ends.
func Own(t testing.TB, opts broker.Options) *broker.Cluster {
	t.Helper()
	SkipIfShort(t)
	cluster, err := broker.Start(t.Context(), opts)
	if err != nil {
		t.Fatalf("start a broker: %v", err)
	}
	t.Cleanup(func() {
		if err := cluster.Stop(); err != nil {
			t.Errorf("stop the broker: %v", err)
		}
	})
	return cluster
}

// SkipIfShort leaves a test that needs a broker of its own out of make test-fast and make test-url.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it needs a broker")
	}
	if os.Getenv(urlVariable) != "" {
		t.Skip("it needs a broker that it controls")
	}
}
