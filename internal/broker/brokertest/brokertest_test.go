package brokertest

import (
	"os"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestSharedBrokerOutlivesTheTestThatStartedIt(t *testing.T) {
	var url string
	t.Run("first use", func(t *testing.T) { url = Shared(t).URLs()[0] })
	if again := Shared(t).URLs()[0]; again != url {
		t.Fatalf("second use got %s, want %s", again, url)
	}
	conn, err := amqp.Dial(url)
	if err != nil {
		t.Fatal(err)
	}
	conn.Close()
}
