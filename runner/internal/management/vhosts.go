package management

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	askTimeout    = 10 * time.Second
	changeTimeout = 30 * time.Second
	// Each durable queue of an import costs the broker a disk write.
	importTimeout = 5 * time.Minute
)

// Check makes sure that the API answers, and that its user may make and delete vhosts.
func (c *Client) Check(ctx context.Context) error {
	answer, err := c.call(ctx, askTimeout, http.MethodGet, "whoami", nil)
	if err != nil && !hasStatus(err, http.StatusNotFound) {
		return err
	}
	var user struct {
		Name string
		Tags json.RawMessage // a list, or before 3.9 a text
	}
	switch {
	case json.Unmarshal(answer, &user) != nil || user.Tags == nil:
		return fmt.Errorf("%s: %w", c, errNotTheAPI)
	case !strings.Contains(string(user.Tags), "administrator"):
		return fmt.Errorf("%s: %w", c, notAdministrator(user.Name))
	}
	return nil
}

// PutVHost makes a vhost, or changes the type that its queues have by default.
func (c *Client) PutVHost(ctx context.Context, vhost, queueType string) error {
	settings := map[string]string{"description": "one run of dlxbench", "tags": "", "default_queue_type": queueType}
	_, err := c.call(ctx, changeTimeout, http.MethodPut, "vhosts/"+url.PathEscape(vhost), settings)
	return err
}

// Grant gives a user all rights in a vhost.
func (c *Client) Grant(ctx context.Context, vhost, user string) error {
	rights := map[string]string{"configure": ".*", "write": ".*", "read": ".*"}
	_, err := c.call(ctx, changeTimeout, http.MethodPut, "permissions/"+url.PathEscape(vhost)+"/"+url.PathEscape(user), rights)
	return err
}

// Import loads definitions into a vhost.
func (c *Client) Import(ctx context.Context, vhost string, definitions any) error {
	_, err := c.call(ctx, importTimeout, http.MethodPost, "definitions/"+url.PathEscape(vhost), definitions)
	return err
}

// DeleteVHost deletes a vhost with all that is in it. Deleting what does not exist is no error.
func (c *Client) DeleteVHost(ctx context.Context, vhost string) error {
	_, err := c.call(ctx, changeTimeout, http.MethodDelete, "vhosts/"+url.PathEscape(vhost), nil)
	if hasStatus(err, http.StatusNotFound) {
		return nil
	}
	return err
}
