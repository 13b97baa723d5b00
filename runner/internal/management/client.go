// Package management speaks to a broker's HTTP API, for the little that AMQP cannot do: making and
// deleting a virtual host, and loading it. Which virtual host that is, is left to package namespace.
package management

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"dlxbench/runner/internal/link"
)

const (
	dialTimeout = 5 * time.Second
	maxAnswer   = 1 << 20
	urlForm     = "write http://HOST:15672 or https://USER:PASSWORD@HOST:15671, with special characters percent-encoded"
)

// Client is the management API of one broker. It never shows its password.
type Client struct {
	nodes []string // each without credentials, and without /api
	shown string
	// Behind a function, the password cannot be reached by any formatting verb.
	login func() (user, password string)
	http  *http.Client
}

// Parse reads a management URL. The endpoint supplies the login if the URL has none, and the certificates.
func Parse(raw string, endpoint link.Endpoint) (*Client, error) {
	parsed, err := link.ParseHTTP(raw)
	if err != nil {
		return nil, fmt.Errorf("the management URL %w; %s", err, urlForm)
	}
	// What a browser shows ends in /#/..., and the API's own address in /api.
	base := url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), "/api")}
	c := &Client{nodes: []string{base.String()}, login: endpoint.Login}
	if given := parsed.User; given != nil {
		base.User = url.User(given.Username())
		c.login = func() (string, string) {
			password, _ := given.Password()
			return given.Username(), password
		}
	}
	c.shown = base.String()
	c.http = &http.Client{
		Transport: &http.Transport{
			DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
			TLSClientConfig:     endpoint.Certificates(),
			TLSHandshakeTimeout: dialTimeout,
			DisableKeepAlives:   true, // the broker may restart between two requests
		},
		CheckRedirect: link.NoRedirect,
	}
	return c, nil
}

// Add makes another node of the same cluster the one to ask when those before it do not answer.
func (c *Client) Add(node *Client) { c.nodes = append(c.nodes, node.nodes...) }

// String is the URL without its password.
func (c *Client) String() string { return c.shown }

// call sends a JSON body, if any, to a path under /api, and returns the answer's.
func (c *Client) call(ctx context.Context, limit time.Duration, method, path string, body any) (answer []byte, err error) {
	var data []byte
	if body != nil {
		if data, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	for _, node := range c.nodes {
		answer, err = c.send(ctx, limit, method, node+"/api/"+path, data)
		if _, refused := errors.AsType[*refusal](err); err == nil || refused {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c, err)
	}
	return answer, nil
}

func (c *Client) send(ctx context.Context, limit time.Duration, method, address string, data []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	user, password := c.login()
	request.SetBasicAuth(user, password)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, explainSilence(err, limit)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return nil, explainSilence(err, limit)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, newRefusal(response.StatusCode, answer, user)
	}
	return answer, nil
}
