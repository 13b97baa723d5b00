package runner_test

import (
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"dlxbench/result"
	"dlxbench/scenarios"
)

func TestListenWaitsForAServiceThatTheUserStarts(t *testing.T) {
	t.Parallel()
	var served sync.WaitGroup
	defer served.Wait()
	options := managedOptions(t)
	options.Say = func(line string) {
		if address := regexp.MustCompile(`amqp://([\d.:]+)`).FindStringSubmatch(line); address != nil {
			served.Go(func() { _ = puppet{"call"}.serve("amqp://any:thing@"+address[1]+"/production", "http://"+address[1]) })
		}
	}
	parksOnlyPoison(t, playWith(t.Context(), t, plan(t, someMalformed+worker("listen: '127.0.0.1:0', fail: {poison: 10%}")), options))
}

func TestDefinitionsGiveAServiceItsQueuesAndPolicies(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "export.json"), []byte(`{
"queues": [{"vhost": "shop", "name": "orders", "durable": true}, {"vhost": "shop", "name": "dead", "durable": true}],
"exchanges": [{"vhost": "shop", "name": "dlx", "type": "fanout", "durable": true}],
"bindings": [{"vhost": "shop", "source": "dlx", "destination": "dead", "destination_type": "queue"}],
"policies": [{"vhost": "shop", "name": "p", "pattern": "^orders$", "apply-to": "queues", "definition": {"dead-letter-exchange": "dlx"}}]}`), 0o600))
	file, err := scenarios.Parse(filepath.Join(dir, "test.yaml"),
		[]byte(withPrograms(t, "name: test\ndefinitions: export.json"+someMalformed+worker("command: [PUPPET, no-declare, reject]"))))
	must(t, err)
	plans, err := file.Plans(scenarios.Options{AllowExec: true})
	must(t, err)
	run := playWith(t.Context(), t, plans[0], managedOptions(t))
	parksOnlyPoison(t, run)
	equal(t, "the role of dead", run.Queues["dead"].Role, result.RoleDead)
}
