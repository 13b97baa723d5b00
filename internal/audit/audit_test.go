package audit_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"dlxbench/internal/audit"
	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
	"dlxbench/internal/judge"
	"dlxbench/internal/must"
	"dlxbench/result"
	"dlxbench/runner"
	"dlxbench/scenarios"
)

func TestMain(m *testing.M) { os.Exit(brokertest.Main(m)) }

func planOf(t *testing.T, text string) *scenarios.Plan {
	t.Helper()
	return must.Have(must.Have(scenarios.Parse("audit.yaml", []byte(text))).Plans(scenarios.Options{AllowExec: true, Nodes: 1}))[0]
}

// scenarioFor runs a program as the service, with one of the examples' faults.
func scenarioFor(t *testing.T, fault string, command ...string) *scenarios.Plan {
	t.Helper()
	plan := planOf(t, `
services: {worker: {command: [program], queue: orders}}
publishers: {shop: {to: orders, rate: 1, messages: 1, template: '{"order": "${id}", "total": 12}'}}`)
	plan.Services[0].Command, plan.Services[0].Env = command, map[string]string{"FAULT": fault}
	return plan
}

func goExample(t *testing.T) string {
	t.Helper()
	brokertest.SkipIfShort(t)
	program := filepath.Join(t.TempDir(), "service")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, "dlxbench/examples/go").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return program
}

func play(t *testing.T, cluster *broker.Cluster, plan *scenarios.Plan, options audit.Options, edits ...func(*scenarios.Plan)) *result.Audit {
	t.Helper()
	if options.Budget == 0 {
		options.Budget = 3 * time.Minute
	}
	a, endpoint := must.Have(audit.New(plan, options)), must.Have(runner.ParseEndpoint(cluster.URLs()[0]))
	on := runner.Options{Endpoints: []runner.Endpoint{endpoint}, Management: must.Have(runner.ParseManagement(cluster.ManagementURLs()[0], endpoint)), Nodes: cluster}
	for trial := a.Next(); trial != nil; trial = a.Next() {
		planOf(t, trial.YAML()) // each is a scenario that a user could have written
		for _, edit := range edits {
			edit(trial)
		}
		run, err := runner.Run(t.Context(), trial, on)
		if err != nil {
			t.Fatalf("%s: %v", trial.Variant, err)
		}
		judge.Run(run)
		a.Record(run)
	}
	return a.Outcome()
}

// defectsOf leaves out the note that every service with a last attempt gets.
func defectsOf(card *result.Audit) map[string]result.Defect {
	defects := map[string]result.Defect{}
	for _, trial := range card.Trials {
		for _, d := range trial.Defects {
			if d.Code != audit.GoodParked {
				defects[d.Code] = d
			}
		}
	}
	return defects
}

func expect(t *testing.T, card *result.Audit, verdict result.Verdict, codes ...string) {
	t.Helper()
	if found := slices.Sorted(maps.Keys(defectsOf(card))); card.Verdict() != verdict || !slices.Equal(found, codes) {
		t.Errorf("%s with %v, want %s with %v\n%+v", card.Verdict(), found, verdict, codes, card.Trials)
	}
}

func TestEachFaultIsNamedAndNoOther(t *testing.T) {
	t.Parallel()
	cluster, program := brokertest.Managed(t), goExample(t)
	for _, c := range []struct {
		fault, trial string
		verdict      result.Verdict
	}{
		{result.UnboundedRetry, "poison", result.Fail},
		{result.NoReconnect, "channel-closed", result.Fail},
		{result.AckBeforeDone, "crash-points", result.Fail},
		{result.AckBeforeRepublish, "crash-points", result.Fail},
		{result.UnconfirmedRepublish, "crash-points", result.Fail},
		{result.LostAtStop, "stop", result.Fail},
		{result.PoisonLoop, "poison", result.Fail},
		{result.CrashLoop, "malformed", result.Fail},
		{result.PoisonDropped, "poison", result.Fail},
		{result.UnlimitedPrefetch, "healthy", result.Pass},
	} {
		t.Run(c.fault, func(t *testing.T) {
			t.Parallel()
			card := play(t, cluster, scenarioFor(t, c.fault, program), audit.Options{Trials: []string{c.trial}})
			expect(t, card, c.verdict, c.fault)
			if frames := defectsOf(card)[c.fault].Frames; c.trial == "crash-points" && !slices.Contains(frames, "the process is killed") {
				t.Errorf("the frames are %q", frames)
			}
		})
	}
}

func TestSoundServicePassesAndIsDescribed(t *testing.T) {
	t.Parallel()
	card := play(t, brokertest.Managed(t), scenarioFor(t, "", goExample(t)), audit.Options{})
	expect(t, card, result.Pass)
	if len(card.Behaviour) != 3 || !strings.HasPrefix(card.Behaviour[0], "3 attempts") || !strings.HasSuffix(card.Behaviour[0], "then orders.failed") {
		t.Errorf("it is described as %q", card.Behaviour)
	}
	for _, trial := range card.Trials {
		if tested := trial.Verdict != ""; tested == (trial.Name == "broker-restart") {
			t.Errorf("without a broker of its own: %+v", trial)
		}
	}
}

func TestTransientRepublishIsLostAtARestart(t *testing.T) {
	t.Parallel()
	cluster := brokertest.Own(t, broker.Options{Management: true})
	card := play(t, cluster, scenarioFor(t, result.NotPersistent, goExample(t)), audit.Options{Trials: []string{"broker-restart"}, OwnBroker: true})
	expect(t, card, result.Fail, result.NotPersistent)
}

func TestAllowOverrulesALoss(t *testing.T) {
	t.Parallel()
	cluster, program := brokertest.Managed(t), goExample(t)
	for fault, trial := range map[string]string{
		result.LostAtStop: "stop", result.AckBeforeDone: "crash-points", result.AckBeforeRepublish: "crash-points", result.UnconfirmedRepublish: "crash-points",
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			plan := scenarioFor(t, fault, program)
			plan.Allow = []string{fault}
			expect(t, play(t, cluster, plan, audit.Options{Trials: []string{trial}}), result.Pass, fault)
		})
	}
}

func TestRetriesBeyondTheBudgetAreNoPass(t *testing.T) {
	t.Parallel()
	card := play(t, brokertest.Managed(t), scenarioFor(t, result.UnboundedRetry, goExample(t)), audit.Options{Trials: []string{"outage"}, Budget: 4 * time.Second})
	expect(t, card, result.Unknown, result.PoisonPending)
	for _, trial := range card.Trials[2:] {
		if trial.Verdict != result.Unknown || !strings.Contains(trial.Says, "--budget") {
			t.Errorf("%+v", trial)
		}
	}
}

func TestExpandedTrialsLoad(t *testing.T) {
	plan := scenarioFor(t, "", "program")
	plan.Services[0].Done.By = scenarios.ByDependency
	documents := strings.Split(must.Have(audit.New(plan, audit.Options{Budget: time.Minute, OwnBroker: true})).Expand(), "---\n")
	if len(documents) != len(audit.Names()) {
		t.Fatalf("%d scenarios for %d trials", len(documents), len(audit.Names()))
	}
	for i, document := range documents {
		if trial := planOf(t, document); len(trial.Services) != 1 || !strings.HasPrefix(document, "# Trial "+audit.Names()[i]+"\n") {
			t.Errorf("trial %d is\n%s", i, document)
		}
	}
}

func TestATrialThatWasAskedForMustBePlayed(t *testing.T) {
	t.Parallel()
	card := play(t, brokertest.Managed(t), scenarioFor(t, "", goExample(t)), audit.Options{Trials: []string{"broker-restart"}})
	expect(t, card, result.Unknown)
}

func TestATrialThatMissesItsPointIsNoPass(t *testing.T) {
	t.Parallel()
	cluster, program := brokertest.Managed(t), goExample(t)
	for name, blunt := range map[string]func(*scenarios.Plan){
		"transient": func(p *scenarios.Plan) { p.Services[0].Fail.Transient = 0 },
		"outage": func(p *scenarios.Plan) {
			p.Publishers[0].Messages, p.Faults[0].At, p.Faults[0].For = 1, 2*time.Second, time.Millisecond
		},
		"stop": func(p *scenarios.Plan) { p.Publishers[0].Messages, p.Faults[0].At = 1, 2*time.Second },
		"crash-points": func(p *scenarios.Plan) {
			p.Services[0].Fail.Transient, p.Faults = 0, []scenarios.Fault{p.Faults[0], {Do: scenarios.CrashPoint, Path: scenarios.RetryPath, Point: scenarios.BeforeAck}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			card := play(t, cluster, scenarioFor(t, "", program), audit.Options{Trials: []string{name}}, func(p *scenarios.Plan) {
				if p.Variant == name {
					blunt(p)
				}
			})
			if expect(t, card, result.Unknown); card.Trials[len(card.Trials)-1].Verdict != result.Unknown {
				t.Errorf("%+v", card.Trials)
			}
		})
	}
}
