package runner_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"dlxbench/internal/judge"
	"dlxbench/result"
	"dlxbench/runner"
	"dlxbench/scenarios"
)

// example is a folder of examples.
type example struct {
	folder, variant string
	probe           []string // succeeds if what it needs is installed
	install         string
	optional        bool
	dropsPoison     bool
}

func TestTheLedgerMatchesEachExamplesOwnLog(t *testing.T) {
	t.Parallel()
	celery := func(variant string, drops bool) example {
		return example{folder: "celery", variant: variant, probe: []string{"python3", "-c", "import celery"}, install: "pip install celery==5.6.3", dropsPoison: drops}
	}
	atOnce(t, map[string]example{
		"go":                       {folder: "go"},
		"pika":                     {folder: "pika", probe: []string{"python3", "-c", "import pika"}, install: "pip install pika"},
		"celery-classic":           celery("classic", true),
		"celery-quorum":            celery("quorum", true),
		"celery-classic-acks-late": celery("classic-acks-late", false),
		"celery-quorum-acks-late":  celery("quorum-acks-late", false),
		"amqplib":                  {folder: "amqplib", probe: []string{"node", "-e", "require('amqplib')"}, install: "npm install", optional: true},
		"symfony": {folder: "symfony", install: "composer install", optional: true, probe: []string{"php", "-r",
			`exit(extension_loaded('amqp') && (is_file('vendor/autoload.php') || stream_resolve_include_path('Symfony/Component/Messenger/Bridge/Amqp/autoload.php')) ? 0 : 1);`}},
	}, func(t *testing.T, e example) {
		options := managedOptions(t)
		output := keepOutput(t, &options)
		run, accounts, err := runner.RunWithAccounts(t.Context(), e.plan(t), options)
		must(t, err)
		judge.Run(run)
		checkLedger(t, run)

		logged := accountsInLog(output())
		for token, account := range accounts {
			want, known := logged[token]
			if delete(logged, token); !known && e.dropsPoison {
				want.Fate = "dropped" // Celery acks what it cannot decode
			}
			want.Attempts = max(want.Attempts, 1) // nor does such a message reach the task
			equal(t, token, account, want)
		}
		equal(t, "ids that only the log has", len(logged), 0)
		equal(t, "attempts at poison", run.Poison.MaxAttempts, 3)
		if m := run.Messages; e.dropsPoison {
			equal(t, "the ledger", m, result.Ledger{Published: m.Published, Processed: m.Published - run.Poison.Messages, Dropped: run.Poison.Messages})
			equal(t, "the findings", patternFindings(run), "ack-before-done poison-dropped")
		} else {
			parksOnlyPoison(t, run)
		}
		t.Logf("%+v; %s", run.Messages, patternFindings(run))
	})
}

// plan is the example's own scenario, shorter and with more failures.
func (e example) plan(t *testing.T) *scenarios.Plan {
	path := filepath.Join("..", "examples", e.folder, "scenario.yaml")
	if e.probe != nil {
		probe := exec.CommandContext(t.Context(), e.probe[0], e.probe[1:]...)
		probe.Dir = filepath.Dir(path)
		if out, err := probe.CombinedOutput(); err != nil && e.optional {
			t.Skipf("it needs %s, and %s in %s", e.probe[0], e.install, probe.Dir)
		} else if err != nil {
			t.Fatalf("%v: %s\nrun: %s", err, out, e.install)
		}
	}
	source, err := os.ReadFile(path)
	must(t, err)
	file, err := scenarios.Parse(path, source)
	must(t, err)
	options := scenarios.Options{AllowExec: true, Set: []string{
		"duration=2s", "drain=1m", "services.worker.fail.poison=10%", "services.worker.fail.transient=20%", "publishers.shop.malformed.share=5%",
	}}
	if e.variant != "" {
		options.Variants = []string{e.variant}
	}
	plans, err := file.Plans(options)
	must(t, err)
	service := &plans[0].Services[0]
	if service.StartTimeout = 2 * time.Minute; e.folder == "go" {
		service.Command = []string{goExample(t)}
	}
	return plans[0]
}

var logLine = regexp.MustCompile(`(?m)^(attempt|processed|parked|gave-up) (?:not json )?(\w{16})$`)

func accountsInLog(log string) map[string]runner.Account {
	accounts := map[string]runner.Account{}
	for _, line := range logLine.FindAllStringSubmatch(log, -1) {
		account := accounts[line[2]]
		switch line[1] {
		case "attempt":
			account.Attempts++
		case "gave-up":
			account.Fate = "dropped"
		default:
			account.Fate = line[1]
		}
		accounts[line[2]] = account
	}
	return accounts
}
