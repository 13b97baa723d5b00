//go:build unix

package cli

import (
	"context"
	"net/url"
	"strings"
	"testing"

	"dlxbench/internal/broker/brokertest"
)

func TestCleanRemovesAnAbandonedVHost(t *testing.T) {
	t.Parallel()
	cluster := brokertest.Managed(t)
	_, err := cluster.Ctl(t.Context(), "add_vhost", "dlxbench.abc")
	noError(t, err)
	address, err := url.Parse(cluster.URLs()[0])
	noError(t, err)
	t.Cleanup(func() { // after the scripts, which run in parallel
		if vhosts, err := cluster.Ctl(context.Background(), "list_vhosts", "-s"); err != nil || strings.Contains(vhosts, "dlxbench.abc") {
			t.Errorf("the vhosts are %q: %v", vhosts, err)
		}
	})
	runScripts(t, "testdata/managed", []string{"ADDRESS=" + address.Host, "URL=" + address.String(), "MANAGEMENT=" + cluster.ManagementURLs()[0]})
}
