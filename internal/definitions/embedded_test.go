package definitions

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"testing"
)

const (
	oneQueue  = `{"users":[{"password":"hunter2"}],"queues":[{"name":"q","vhost":"/","arguments":{"x-message-ttl":5}}]}`
	configMap = "apiVersion: v1\nkind: ConfigMap\ndata:\n  definitions.json: |\n    "
)

func TestDefinitionsAreFoundInsideManifestsAndValues(t *testing.T) {
	for name, source := range map[string]string{
		"ConfigMap":             configMap + oneQueue,
		"Windows line ends":     strings.ReplaceAll(configMap+oneQueue+"\n", "\n", "\r\n"),
		"Secret":                "apiVersion: v1\nkind: Secret\ndata:\n  defs: " + base64.StdEncoding.EncodeToString([]byte(oneQueue)),
		"second document":       "apiVersion: v1\nkind: Service\n---\n" + configMap + oneQueue + "\n---\n",
		"List in JSON":          `{"apiVersion":"v1","kind":"List","items":[{"stringData":{"d":` + strconv.Quote(oneQueue) + `}}]}`,
		"values of a subchart":  "app:\n  publishers: 2\nrabbitmq:\n  extraSecrets:\n    load-definition:\n      load_definition.json: >-\n        " + oneQueue,
		"manifest in values":    "extraDeploy:\n  - |\n    " + strings.ReplaceAll(configMap, "\n", "\n    ") + oneQueue,
		"lists as YAML":         "definitions:\n  queues:\n    - {name: q, arguments: {x-message-ttl: 5}}\n",
		"lists as fragments":    "definitions:\n  queues: |-\n    {\"name\":\"q\",\"arguments\":{\"x-message-ttl\":5}}\n",
		"files of a directory":  configMap + `{"queues":[{"name":"q"}]}` + "\n  more.json: '" + `{"policies":[{"name":"","definition":{"message-ttl":5}}]}'`,
		"another program's too": configMap + oneQueue + "\n---\ndata:\n  app.json: '{\"queues\":[\"q\"]}'",
	} {
		t.Run(name, func(t *testing.T) {
			if got := settled(readOneVHost(t, source)); !strings.HasPrefix(got, "classic ttl=5ms") || !IsExport([]byte(source)) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestABadWrapperIsExplainedWithoutQuotingIt(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{configMap + "{\"users\": [\n      {\"password\": hunter2}]}", "d.yaml:6:20: invalid JSON; look for a missing or extra comma, quote or bracket"},
		{configMap + `{"users": [{"password": {{ .Values.p }}}]}`, "d.yaml:5:30: invalid JSON; this is a template; render it first, as with helm template"},
		{"stringData:\n  definitions.json: '{\"queues\":[],}'", "d.yaml:2: at 1:14 of this value: invalid JSON; remove the comma before this bracket"},
		{"{{- if .Values.on }}\n" + configMap + oneQueue, "d.yaml:1: this is a template; render it first, as with helm template"},
		{"```yaml\n" + configMap + oneQueue, "d.yaml:1: this line is a Markdown fence; remove it"},
		{"extraSecrets:\n  password: *hunter2\n", "d.yaml:2: invalid YAML; put quotes around a value that starts with a symbol"},
		{"extraSecrets:\n  password: hunter2: x\n", "d.yaml:2: invalid YAML; mapping values are not allowed in this context"},
		{configMap + oneQueue + "\n---\n" + configMap + `{"queues":[{"name":"b"}]}`, "d.yaml:10: a second set of definitions, after that of line 4; keep one in a file"},
		{"apiVersion: v1\nstringData: {password: hunter2}", "d.yaml: no definitions in this manifest or values file; give the one with their JSON, or " + howToExport},
	} {
		if _, err := Read("d.yaml", []byte(c.source)); fmt.Sprint(err) != c.want || !IsExport([]byte(c.source)) {
			t.Errorf("%s:\n got %v\nwant %s", c.source, err, c.want)
		}
	}
}
