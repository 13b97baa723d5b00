//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"testing"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
)

func TestARunOfAnImportedExportConfirmsCheck(t *testing.T) {
	t.Parallel()
	// Its own broker, since a policy and an export concern all of one.
	cluster := brokertest.Own(t, broker.Options{})
	declared, exported := filepath.Join(t.TempDir(), "declared.json"), filepath.Join(t.TempDir(), "definitions.json")
	if err := os.WriteFile(declared, []byte(`{
		"exchanges": [
			{"vhost": "/", "name": "shop", "type": "direct", "durable": true, "auto_delete": false, "arguments": {}},
			{"vhost": "/", "name": "dlx", "type": "direct", "durable": true, "auto_delete": false, "arguments": {}}],
		"queues": [
			{"vhost": "/", "name": "orders", "durable": true, "auto_delete": false, "arguments": {}},
			{"vhost": "/", "name": "orders.dlq", "durable": true, "auto_delete": false, "arguments": {}}],
		"bindings": [
			{"vhost": "/", "source": "shop", "destination": "orders", "destination_type": "queue", "routing_key": "placed", "arguments": {}},
			{"vhost": "/", "source": "dlx", "destination": "orders.dlq", "destination_type": "queue", "routing_key": "orders", "arguments": {}}]
	}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{
		{"eval", `{ok, Body} = file:read_file("` + declared + `"), ok = rabbit_definitions:import_raw(Body).`}, // import_definitions does not wait
		{"set_policy", "dead-letters", "^orders$", `{"dead-letter-exchange": "dlx"}`},
		{"set_operator_policy", "cap", "^orders$", `{"max-length": 5000}`},
		{"export_definitions", exported},
	} {
		if _, err := cluster.Ctl(t.Context(), args...); err != nil {
			t.Fatal(err)
		}
	}
	runScripts(t, "testdata/import", []string{"URL=" + cluster.URLs()[0], "EXPORT=" + exported})
}
