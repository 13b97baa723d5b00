package management

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"dlxbench/runner/internal/link"
)

func parse(t *testing.T, url string) (*Client, error) {
	t.Helper()
	endpoint, err := link.ParseEndpoint("amqp://app:s3cret@127.0.0.1/")
	if err != nil {
		t.Fatal(err)
	}
	return Parse(url, endpoint)
}

func TestThePasswordIsNeverShown(t *testing.T) {
	for url, want := range map[string]string{
		"http://admin:s3cret@host:15672/#/queues": "http://admin@host:15672",
		"https://host/rabbit/api/?token=s3cret":   "https://host/rabbit",
		"http://admin:12/s3cret@host":             "special character",
		"amqp://admin:s3cret@host":                "cannot be read",
		"admin:s3cret@host:15672":                 "cannot be read",
	} {
		c, err := parse(t, url)
		shown := fmt.Sprint(err)
		if err == nil {
			shown = fmt.Sprintf("%v %#v", c, *c)
		}
		if !strings.Contains(shown, want) || strings.Contains(shown, "s3cret") {
			t.Errorf("%s gives %s, want %s", url, shown, want)
		}
	}
}

func TestCheckSaysWhatAnswered(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	saying := func(text string) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, text) })
	}
	for want, handler := range map[string]http.Handler{
		"follows no redirect":           http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect),
		"is not RabbitMQ's management":  http.NotFoundHandler(),
		"not RabbitMQ's management API": saying("<html>"),
		"needs the administrator tag":   saying(`{"name": "app", "tags": ["monitoring"]}`),
	} {
		server := httptest.NewServer(handler)
		c, _ := parse(t, server.URL)
		if err := c.Check(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		server.Close()
	}
}
