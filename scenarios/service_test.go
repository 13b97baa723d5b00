package scenarios

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

const served = `duration: 20s
services:
  worker:
    command: [python3, worker.py]
    queue: orders
publishers:
  shop:
    to: orders
    rate: 200
`

var mayStart = Options{AllowExec: true, Nodes: 1}

// servedPlan expands a scenario that lies in a folder with some files.
func servedPlan(t *testing.T, text string, sets ...string) (*Plan, error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"plain.json": `{"o": "${id}"}`, "bom.json": "\ufeff" + `{"o": "${id}"}`, "typo.json": "{\n${uid}}", "wide.json": "\xff\xfe{\x00",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	options := mayStart
	options.Set = sets
	plan, err := faultPlan(t, text, options)
	if err != nil {
		return nil, err
	}
	for _, written := range []string{plan.YAML(), plan.ShortYAML(nil)} {
		again, err := faultPlan(t, written, mayStart)
		if err != nil {
			t.Fatalf("%v in\n%s", err, written)
		}
		equal(t, again, plan)
	}
	return plan, nil
}

func mustServe(t *testing.T, text string, sets ...string) *Plan {
	t.Helper()
	plan, err := servedPlan(t, text, sets...)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestAServiceHasDefaults(t *testing.T) {
	plan := mustServe(t, served)
	dir, _ := os.Getwd()
	equal(t, plan.Services, []Service{{
		Consumer: Consumer{Name: "worker", Queue: "orders", Count: 1, Fail: Fail{Times: 1}},
		Command:  []string{"python3", "worker.py"}, Dir: dir, Done: Done{By: ByAck}, StartTimeout: 25 * time.Second,
	}})
	equal(t, plan.Publishers[0].To, Target{Key: "orders"})
}

func TestDoneIsReadAndReplacedWhole(t *testing.T) {
	equal(t, mustServe(t, served, "services.worker.fail.poison=1%").Services[0].Done, Done{By: ByDependency})
	for text, want := range map[string]Done{
		"Dependency": {By: ByDependency}, "ack": {By: ByAck}, `{publish: ""}`: {By: ByPublish},
		"{publish: out}": {ByPublish, "out"}, "{log: 'ok: 1'}": {ByLog, "ok: 1"},
	} {
		base := strings.Replace(served, "    queue:", "    done: {log: old}\n    queue:", 1)
		equal(t, mustServe(t, base+"variants: {a: {services: {worker: {done: "+text+"}}}}").Services[0].Done, want)
	}
}

func TestLaunchFillsThePlaceholders(t *testing.T) {
	plan := mustServe(t, served+`variants: {a: {services: {worker: {env: {Mixed: 1.10, GONE: x, EMPTY: "", DEPENDENCY_URL: "${dependency}/pay"}}}}}`,
		`services.worker.command=[run, "${user}:${password}@${host}:${port}/${vhost}", "$${HOME} $x"]`, "services.worker.env.GONE=null", "services.worker.env.a.b=${url}")
	command, env := plan.Services[0].Launch(Access{URL: "U", Host: "H", Port: "1", VHost: "V", User: "me", Password: "${url}", Dependency: "D"})
	equal(t, command, []string{"run", "me:${url}@H:1/V", "${HOME} $x"})
	equal(t, env, []string{"AMQP_URL=U", "DEPENDENCY_URL=D/pay", "EMPTY=", "Mixed=1.10", "a.b=U"})
}

func TestAServiceLeavesTheTopologyOpen(t *testing.T) {
	plan := mustServe(t, served+`    priority: 3
  other: {to: {exchange: late, key: k}, rate: 1}
definitions: plain.json
replays: {back: {from: dlq, to: orders, at: 1s, rate: 1}}
checks: [queues.dlq.depth < 5]
faults:
  - {at: 1s, do: broker-kill, target: "leader:orders"}
  - {at: 1s, do: consumer-stop, for: 2s, target: worker}
  - {at: 1s, do: channel-close, every: 2s}
  - {at: 1s, do: crash-point, path: retry, point: withheld-publish, attempt: 2}
  - {at: 1s, do: network-stall, for: 2s, target: worker}
`)
	const s = time.Second
	equal(t, plan.Faults, []Fault{
		{Do: BrokerKill, At: s, LeaderOf: "orders"},
		{Do: ConsumerStop, At: s, For: 2 * s, Group: "worker"},
		{Do: ChannelClose, At: s, Every: 2 * s},
		{Do: CrashPoint, At: s, Path: RetryPath, Point: WithheldPublish, Attempt: 2},
		{Do: NetworkStall, At: s, For: 2 * s, Group: "worker"},
	})
	equal(t, string(plan.Definitions), `{"o": "${id}"}`)
	equal(t, len(plan.Queues)+len(plan.Exchanges), 0)
	if err := schemaValidator(t)([]byte(plan.YAML())); err != nil {
		t.Error(err)
	}
}

func TestMistakesAroundAServiceAreExplained(t *testing.T) {
	const listen = "listen: 127.0.0.1:5673"
	with := func(keys string) string { return strings.Replace(served, "command: [python3, worker.py]", keys, 1) }
	beside := func(key string) string { return with("command: x\n    " + key) }
	for _, c := range []struct{ text, want string }{
		{with("count: 1"), `:4: service "worker" has no command`},
		{beside(listen), ":5: service \"worker\" has both command and listen"},
		{with(`command: [""]`), ":4: command: the program's name is empty"},
		{with(`command: [x, "${prot}"]`), `:4: command: ${prot} is not a placeholder; did you mean "port"?`},
		{with("command: [x, ${url}]"), ":4: ${...} needs quotes inside [ ] or { }"},
		{beside("env: {A: ${url}}"), ":5: ${...} needs quotes inside [ ] or { }"},
		{beside(`env: {A: "${url"}`), ":5: env.A: a ${ is never closed"},
		{beside(`env: {A: "\0"}`), ":5: env.A: a program cannot be given a NUL"},
		{beside("env: [A=b]"), ":5: env: expected a map; write {NAME: VALUE}"},
		{beside("env: {A=secret}"), ":5: env: a name has = in it; write NAME: VALUE"},
		{beside("done: log"), ":5: done: write one of"},
		{beside("done: {log: a, publish: b}"), ":5: done: write one of"},
		{with("listen: 5673"), ":4: listen: expected HOST:PORT"},
		{with(listen + "\n    count: 2"), ":5: service \"worker\": count is how many"},
		{with(listen + "\n    done: {log: ok}"), ":5: service \"worker\": done: log reads"},
		{strings.Replace(served, "worker:", "shop:", 1), `:3: service "shop" has the name of a publisher`},
		{served + "definitions: none.json", ":10: definitions: stat none.json"},
		{orders + "definitions: plain.json", "run dlxbench import"},
		{served + "consumers: {c: {queue: orders}}", `:10: queue "orders" is not declared`},
		{with(listen) + "faults: {at: 1s, do: consumer-crash}", "every service has listen"},
		{with(listen) + "faults: {at: 1s, do: consumer-pause, for: 1s, target: worker}", `service "worker" has listen`},
		{orders + "faults: {at: 1s, do: consumer-stop}", "consumer-stop acts on services, and the scenario has none"},
		{served + "faults: {at: 1s, do: channel-close, target: shop}", "takes a service group"},
		{served + "faults: {at: 1s, do: channel-close, for: 1s}", "channel-close takes no for"},
		{served + "faults: {at: 1s, do: crash-point, path: park}", "needs the key point"},
		{served + "faults: {at: 1s, do: crash-point, path: park, point: delivery, every: 1s}", "crash-point takes no every"},
		{served + "faults: {at: 1s, do: broker-kill, target: 'leader:'}", "no queue follows leader:"},
		{served + `    template: {"a": 1}`, ":10: template: expected text"},
		{served + `    template: ""`, ":10: template: the template is empty"},
		{served + "    template: ${ID}", `:10: template: ${ID} is not a placeholder; did you mean "id"?`},
		{served + "    template: a\n    size: 20", ":11: publisher \"shop\" has both template and size"},
		{served + "    template: a\n    template_file: plain.json", "has both template_file and template"},
		{served + "    template_file: typo.json", ":10: template_file: typo.json:2: ${uid} is not"},
		{served + "    template_file: wide.json", "is UTF-16; save it as UTF-8"},
		{served + "    malformed: {template: x}", `:10: malformed has no "share"`},
		{served + "    malformed: {share: 0, template: '${x}'}", ":10: template: ${x} is not"},
		{served + "    properties: {type: '${x}'}", ":10: type: ${x} is not"},
		{served + "    properties: {app_id: '" + strings.Repeat("${uuid}", 8) + "'}", ":10: app_id: it can be 288 bytes long"},
		{served + "    headers: {a: [[1]]}", ":10: headers: a must be"},
		{served + "queues: {q: {arguments: {a: [1]}}}", ":10: arguments: a must be"},
	} {
		if _, err := servedPlan(t, c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q, from\n%s", err, c.want, c.text)
		}
	}
}

func TestAServiceIsNotStartedUnaskedScaledOrDivided(t *testing.T) {
	_, unasked := faultPlan(t, served, Options{})
	_, scaled := faultPlan(t, served, Options{AllowExec: true, TimeScale: 2})
	_, divided := mustServe(t, served).Divide(Shard{0, 2})
	for want, err := range map[string]error{"pass --allow-exec": unasked, "--time-scale cannot": scaled, "real queue names": divided} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAServicesSecretsAreNotStored(t *testing.T) {
	plan := mustServe(t, served+"faults: {at: 1s, do: exec, command: [a, secret]}", `services.worker.env={A: "${url}", B: "${url}?secret"}`)
	stored := plan.Stored()
	equal(t, stored.Services[0].Command, []string{"python3", "(arguments are not stored)"})
	equal(t, stored.Services[0].Env, map[string]string{"A": "${url}", "B": "(not stored)"})
	equal(t, stored.Faults[0].Command, []string{"a", "(arguments are not stored)"})
	equal(t, []string{plan.Services[0].Env["B"], plan.Faults[0].Command[1]}, []string{"${url}?secret", "secret"})

	for text, secret := range map[string]bool{
		"services.w.env.KEY=a,b": true, "services[w].command[1]=a,b": true, "Services.w={ENV: {A: b}},{}": true,
		"services.w.env.MODE=hunter,b": true, "services.w.env.DB_PASSWORD=123,456": true, "services.w.env.PREFETCH=1,10": false, "services.w.env[DELAY]=1s,500ms": false,
		"services.w.count=1,2": false, "services.my-env.count=1,2": false, "publishers.p.headers.env=a,b": false,
	} {
		sweeps, err := ParseSweeps("--sweep", text)
		if err != nil || (sweeps[0].Shown(0) == "(value 1)") != secret || (Shown(text) != text) != secret {
			t.Errorf("%s: --sweep says %v, and it is shown as %s", text, err, Shown(text))
		}
	}
}

func TestTheServiceStarterLoadsWithItsSuggestionsToo(t *testing.T) {
	suggestion := regexp.MustCompile(`(?m)^( *)# (fail:|done:|faults:|  - )`)
	for _, text := range []string{ServiceStarter, suggestion.ReplaceAllString(ServiceStarter, "$1$2")} {
		mustServe(t, text)
		if err := schemaValidator(t)([]byte(text)); err != nil {
			t.Error(err)
		}
	}
}
