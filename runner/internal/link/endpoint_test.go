package link

import (
	"fmt"
	"strings"
	"testing"
)

func TestEndpointNeverShowsItsPassword(t *testing.T) {
	for url, valid := range map[string]bool{
		"amqp://u:s3cret@h:1/v":         true,
		"amqps://u:s3cret%23%2F@h":      true,
		"amqp://h?password=s3cret":      true,
		"amqp://u:s3cret@x@h":           true,
		"amqp://u:12#s3cret@h":          false,
		"amqp://u:12/s3cret@h":          false,
		"amqp://u:12?s3cret@h":          false,
		"amqp://u:s3cret%zz@h":          false,
		"amqp://u:s3cret two@h":         false,
		"http://u:s3cret@h":             false,
		"u:s3cret@h":                    false,
		"amqp://":                       false,
		"amqp://u:s3cret@h?heartbeat=x": false,
	} {
		endpoint, err := ParseEndpoint(url)
		if shown := fmt.Sprintf("%v %#v %v", endpoint, endpoint, err); (err == nil) != valid || strings.Contains(shown, "s3cret") {
			t.Errorf("%s reads as %s", url, shown)
		}
	}
}
