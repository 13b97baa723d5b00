package namespace

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
	"dlxbench/internal/definitions"
	"dlxbench/internal/must"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/management"
	"dlxbench/scenarios"
)

func TestMain(m *testing.M) { os.Exit(brokertest.Main(m)) }

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an error with %q", err, text)
	}
}

func reachOf(cluster *broker.Cluster) (endpoints []link.Endpoint, api *management.Client) {
	for _, url := range cluster.URLs() {
		endpoints = append(endpoints, must.Have(link.ParseEndpoint(url)))
	}
	for i, url := range cluster.ManagementURLs() {
		if node := must.Have(management.Parse(url, endpoints[0])); i == 0 {
			api = node
		} else {
			api.Add(node)
		}
	}
	return endpoints, api
}

// exported is the broker's definitions, asked of its last node.
func exported(cluster *broker.Cluster) string {
	urls := cluster.ManagementURLs()
	response := must.Have(http.Get(strings.Replace(urls[len(urls)-1], "//", "//guest:guest@", 1) + "/api/definitions"))
	defer response.Body.Close()
	return string(must.Have(io.ReadAll(response.Body)))
}

const shop = `{
"users": [{"name": "intruder", "password": "x", "tags": "administrator"}],
"parameters": [{"component": "operator_policy", "name": "cap", "vhost": "shop", "value": {"pattern": ".*", "definition": {"max-length": 0}}}],
"policies": [
  {"vhost": "shop", "name": "limits", "pattern": "^(limited|~)", "priority": -5, "definition": {"max-length": 1, "federation-upstream-set": "all"}},
  {"vhost": "shop", "name": "federated", "pattern": "^inner", "apply-to": "exchanges", "definition": {"federation-upstream-set": "all"}}],
"exchanges": [{"vhost": "shop", "name": "inner", "type": "fanout", "internal": true}],
"queues": [{"vhost": "shop", "name": "limited", "arguments": {"x-message-ttl": 60000}}, {"vhost": "shop", "name": "parked"}],
"bindings": [{"vhost": "shop", "source": "inner", "destination": "parked", "arguments": {"list": [1, 2]}}]}`

func TestServicesRedeclareAndDropsReachTheSink(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *broker.Cluster{
		"default": brokertest.Managed,
		"3.13": func(t testing.TB) *broker.Cluster {
			return brokertest.Own(t, broker.Options{Version: "3.13.7", Management: true})
		},
	} {
		t.Run(name, func(t *testing.T) { playShop(t, start(t)) })
	}
}

func playShop(t *testing.T, cluster *broker.Cluster) {
	endpoints, api := reachOf(cluster)
	before, journal, names := exported(cluster), Journal(t.TempDir()), New().Real()
	own := &scenarios.DeadLetter{Exchange: "inner"}
	plan := &scenarios.Plan{
		DefinitionsFile: "shop.json", Definitions: []byte(shop),
		Exchanges: []scenarios.Exchange{{Name: "amq.topic", Type: scenarios.Topic}, {Name: "orders", Type: scenarios.Direct}},
		Queues: []scenarios.Queue{
			{Name: "classic", Type: scenarios.Classic, Durable: true, Bind: []scenarios.Binding{{Exchange: "amq.topic", Key: "#"}}},
			{Name: "quorum", Type: scenarios.Quorum, Durable: true},
			{Name: "own-classic", Type: scenarios.Classic, Durable: true, DeadLetter: own},
			{Name: "own-quorum", Type: scenarios.Quorum, Durable: true, DeadLetter: own},
			{Name: "limited", Type: scenarios.Classic, Durable: true, Role: scenarios.Work},
		},
	}
	v := must.Have(OpenVHost(t.Context(), api, journal, names.RunID, endpoints))
	noError(t, v.Load(t.Context(), must.Have(definitions.NewLive(plan))))
	l := must.Have(link.NewDialer(v.Endpoints, names.RunID).Dial(t.Context(), "test"))
	defer l.Close()
	must.Have(names.Blueprint(plan, nil).Declare(l, func(int) bool { return false }, new(atomic.Int64)))

	noError(t, l.ExchangeDeclare("orders", "direct", true, false, false, false, nil))
	noError(t, l.ExchangeDeclare("inner", "fanout", true, false, true, false, nil))
	for queue, arguments := range map[string]amqp.Table{
		"classic": nil, "late": nil, "quorum": {"x-queue-type": "quorum"}, "limited": {"x-message-ttl": int32(60000)},
		"own-classic": {"x-dead-letter-exchange": "inner"}, "own-quorum": {"x-dead-letter-exchange": "inner", "x-queue-type": "quorum"},
	} {
		must.Have(l.QueueDeclare(queue, true, false, false, false, arguments))
		noError(t, l.Publish("", queue, false, false, amqp.Publishing{}))
		noError(t, (<-must.Have(l.Consume(queue, "", false, false, false, false, nil))).Reject(false))
	}
	want, got := map[string]int{SinkName: 4, "parked": 2, SpillName: 0}, map[string]int{}
	for deadline := time.Now().Add(10 * time.Second); !reflect.DeepEqual(got, want); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("depths are %v, want %v", got, want)
		}
		for queue := range want {
			got[queue] = must.Have(l.QueueDeclarePassive(queue, false, false, false, false, nil)).Messages
		}
	}
	// So no queue can send a key of its own to the sink's policy.
	_, err := l.QueueDeclare("key-only", true, false, false, false, amqp.Table{"x-dead-letter-routing-key": "k"})
	wantError(t, err, "routing_key_but_no_dlx_defined")

	during := exported(cluster)
	for text, want := range map[string]bool{`"list":[1,2]`: true, `"max-length":1`: true, "intruder": false, "federation-": false, `"cap"`: false} {
		if strings.Contains(during, text) != want {
			t.Errorf("%s is in the broker's definitions: %v, want %v", text, !want, want)
		}
	}
	noError(t, v.Remove())
	wantUntouched(t, cluster, before, journal)
}

func wantUntouched(t *testing.T, cluster *broker.Cluster, before string, journal Journal) {
	t.Helper()
	if after := exported(cluster); after != before || !strings.Contains(after, `"vhosts"`) {
		t.Errorf("the definitions were\n%s\nand are\n%s", before, after)
	}
	if left := must.Have(os.ReadDir(string(journal))); len(left) > 0 {
		t.Errorf("the journal still has %v", left)
	}
}

func TestQueuesTakeTheDefaultTypeOfTheDefinitions(t *testing.T) {
	endpoints, api := reachOf(brokertest.Managed(t))
	live := must.Have(definitions.NewLive(&scenarios.Plan{Definitions: []byte(`{"vhosts": [{"name": "shop", "default_queue_type": "quorum"}], "queues": [{"name": "q"}]}`)}))
	v := must.Have(OpenVHost(t.Context(), api, "", New().RunID, endpoints))
	defer func() { noError(t, v.Remove()) }()
	noError(t, v.Load(t.Context(), live))
	l := must.Have(link.NewDialer(v.Endpoints, "-").Dial(t.Context(), "test"))
	defer l.Close()
	must.Have(l.QueueDeclare("q", true, false, false, false, nil))
	must.Have(l.QueueDeclare("q", true, false, false, false, amqp.Table{"x-queue-type": "quorum"}))
}

func TestTheManagementOfAnotherBrokerIsFoundOut(t *testing.T) {
	ours, other := brokertest.Managed(t), brokertest.Own(t, broker.Options{Management: true})
	endpoints, api := reachOf(ours)
	_, otherAPI := reachOf(other)
	before, otherBefore, journal := exported(ours), exported(other), Journal(t.TempDir())

	_, err := OpenVHost(t.Context(), otherAPI, journal, New().RunID, endpoints)
	wantError(t, err, "both URLs lead to one broker")
	wantUntouched(t, other, otherBefore, journal)

	v := must.Have(OpenVHost(t.Context(), api, journal, New().RunID, endpoints))
	if alive := must.Have(journal.Abandoned()); len(alive) > 0 {
		t.Fatal("a live run counts as abandoned")
	}
	v.entry.Release() // as the end of its process would
	entry := must.Have(journal.Abandoned())[0]
	wantError(t, entry.Remove(entry.On(endpoints), otherAPI), "belongs to another broker")
	noError(t, entry.Remove(entry.On(endpoints), api))
	wantUntouched(t, ours, before, journal)
}

func TestAnotherUserIsLetInByAnAdministrator(t *testing.T) {
	cluster := brokertest.Managed(t)
	must.Have(cluster.Ctl(t.Context(), "add_user", "app", "hunter2"))
	endpoints := []link.Endpoint{must.Have(link.ParseEndpoint(strings.Replace(cluster.URLs()[0], "//", "//app:hunter2@", 1)))}
	open := func(url string) (*VHost, error) {
		return OpenVHost(t.Context(), must.Have(management.Parse(url, endpoints[0])), "", New().RunID, endpoints)
	}
	url := cluster.ManagementURLs()[0]
	for wrong, want := range map[string]string{
		url: `user "app" needs the administrator tag`,
		strings.Replace(url, "//", "//guest:wrong@", 1):       `the login of user "guest" was refused`,
		strings.Replace(cluster.URLs()[0], "amqp", "http", 1): "check the port",
		strings.Replace(url, "http", "https", 1):              "write http://",
	} {
		_, err := open(wrong)
		wantError(t, err, want)
	}
	noError(t, must.Have(open(strings.Replace(url, "//", "//guest:guest@", 1))).Remove())
}

func TestAVHostOutlastsFaultsOnACluster(t *testing.T) {
	cluster := brokertest.Own(t, broker.Options{Nodes: 3, Management: true})
	endpoints, api := reachOf(cluster)
	journal := Journal(t.TempDir())
	v := must.Have(OpenVHost(t.Context(), api, journal, New().RunID, endpoints))
	l := must.Have(link.NewDialer(v.Endpoints, "-").Dial(t.Context(), "test"))
	must.Have(l.QueueDeclare("q", true, false, false, false, amqp.Table{"x-queue-type": "quorum"}))
	l.Close()
	if leader, err := cluster.Leader(t.Context(), "q"); leader != 1 {
		t.Errorf("the leader is %d: %v", leader, err)
	}
	noError(t, cluster.Shutdown(t.Context(), 1))
	noError(t, api.Check(t.Context()))
	noError(t, cluster.Revive(t.Context(), 1))
	noError(t, must.Have(management.Parse(cluster.ManagementURLs()[0], endpoints[0])).Check(t.Context()))
	noError(t, v.Remove())
	if after := exported(cluster); strings.Contains(after, v.Name) {
		t.Errorf("the vhost is still in %s", after)
	}
}

func TestTheJournalRefusesAnotherVHost(t *testing.T) {
	for _, entry := range []Entry{{RunID: "abc", VHost: "/"}, {RunID: "xyz", VHost: "dlxbench.xyz"}} {
		journal := t.TempDir()
		noError(t, os.WriteFile(filepath.Join(journal, "abc.json"), must.Have(json.Marshal(entry)), 0o600))
		entries, err := Journal(journal).Abandoned()
		if wantError(t, err, "did not make"); len(entries) > 0 {
			t.Errorf("%s would be cleaned", entry.VHost)
		}
	}
}
