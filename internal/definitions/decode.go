package definitions

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"

	"dlxbench/internal/notation"
	"dlxbench/scenarios"
)

// MaxBytes is the size of the largest export that is read.
const MaxBytes = 256 << 20

// export is all that is read of a definitions file. Users have no field here, and a parameter
// has none for a URI, so no password is ever decoded.
type export struct {
	RabbitVersion   text `json:"rabbit_version"`
	RabbitMQVersion text `json:"rabbitmq_version"`
	// An export of one vhost describes it at the top.
	OriginalVHost text `json:"original_vhost_name"`
	vhostSettings

	VHosts []struct {
		Name text
		vhostSettings
	}
	Queues     []exportedQueue
	Exchanges  []exportedExchange
	Bindings   []exportedBinding
	Policies   []exportedPolicy
	Parameters []parameter

	sources [][]byte // the JSON that the lists came from, in their order
}

func (e *export) hasTopology() bool {
	return len(e.Queues)+len(e.Exchanges)+len(e.Bindings)+len(e.Policies) > 0
}

func (e *export) merge(more *export) {
	e.RabbitMQVersion = cmp.Or(e.RabbitMQVersion, e.RabbitVersion, more.RabbitMQVersion, more.RabbitVersion)
	e.sources = append(e.sources, more.sources...)
	e.VHosts, e.Parameters = append(e.VHosts, more.VHosts...), append(e.Parameters, more.Parameters...)
	e.Queues, e.Exchanges = append(e.Queues, more.Queues...), append(e.Exchanges, more.Exchanges...)
	e.Bindings, e.Policies = append(e.Bindings, more.Bindings...), append(e.Policies, more.Policies...)
}

type vhostSettings struct {
	DefaultQueueType text `json:"default_queue_type"`
	Metadata         fields
}

type exportedQueue struct {
	Name, VHost, Type, Durable text
	AutoDelete                 text `json:"auto_delete"`
	Arguments                  fields
}

type exportedExchange struct {
	Name, VHost, Type text
	Arguments         fields
}

type exportedBinding struct {
	Source, VHost, Destination text
	DestinationType            text `json:"destination_type"`
	RoutingKey                 text `json:"routing_key"`
	Arguments                  fields
}

type exportedPolicy struct {
	Name, VHost, Pattern, Priority text
	ApplyTo                        text `json:"apply-to"`
	Definition                     fields
}

// parameter is a runtime parameter: an operator policy, a shovel, or else empty.
type parameter struct {
	policy    *exportedPolicy
	shovelled text // the exchange that a shovel reads
}

func (o *parameter) UnmarshalJSON(data []byte) error {
	var kind struct{ Component text }
	if err := json.Unmarshal(data, &kind); err != nil {
		return misshapen("each of parameters must be an object")
	}
	if kind.Component == "shovel" {
		o.shovelled = shovelSource(data)
	}
	if kind.Component != "operator_policy" {
		return nil
	}
	var named struct {
		Name, VHost text
		Value       exportedPolicy
	}
	if err := json.Unmarshal(data, &named); err != nil {
		return misshapen("the value of an operator policy must be an object with a pattern and a definition")
	}
	o.policy = &named.Value
	o.policy.Name, o.policy.VHost = named.Name, named.VHost
	return nil
}

// misshapen is an error of ours from inside the decoder; it holds nothing from the file.
type misshapen string

func (m misshapen) Error() string { return string(m) }

// text is a single value, in quotes or not: hand-written files have both 5 and "5".
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{', '[':
		return &json.UnmarshalTypeError{Type: reflect.TypeFor[string]()}
	case 'n':
	case '"':
		if bytes.IndexByte(data, '\\') >= 0 || !utf8.Valid(data) {
			return json.Unmarshal(data, (*string)(t))
		}
		*t = text(data[1 : len(data)-1])
	default:
		*t = text(data)
	}
	return nil
}

// fields is a table of arguments or policy keys. A value that a scenarios.Table cannot hold is nil.
type fields scenarios.Table

func (f *fields) UnmarshalJSON(data []byte) error {
	if string(data) == "{}" {
		return nil
	}
	var raw verbatim
	err := raw.UnmarshalJSON(data)
	*f = raw.fields()
	return err
}

// verbatim is such a table with its values as they were written.
type verbatim map[string]json.RawMessage

func (v *verbatim) UnmarshalJSON(data []byte) error {
	var raw map[string]json.RawMessage
	if json.Unmarshal(data, &raw) != nil {
		// Erlang writes a property list, even an empty one, as a list of pairs.
		var pairs [][2]json.RawMessage
		if json.Unmarshal(data, &pairs) != nil {
			return &json.UnmarshalTypeError{Type: reflect.TypeFor[fields]()}
		}
		raw = map[string]json.RawMessage{}
		for _, pair := range pairs {
			var key string
			if json.Unmarshal(pair[0], &key) != nil || pair[1] == nil {
				return &json.UnmarshalTypeError{Type: reflect.TypeFor[fields]()}
			}
			raw[key] = pair[1]
		}
	}
	*v = raw
	return nil
}

func (v verbatim) fields() fields {
	f := make(fields, len(v))
	for key, value := range v {
		f[key] = fieldValue(value)
	}
	return f
}

func fieldValue(data []byte) any {
	var t text
	switch {
	case data[0] == 'n' || t.UnmarshalJSON(data) != nil:
		return nil
	case data[0] == '"':
		return string(t)
	case t == "true" || t == "false":
		return t == "true"
	}
	if n, err := json.Number(t).Int64(); err == nil {
		return n
	}
	if n, ok := notation.Number(string(t)); ok {
		return n
	}
	return nil
}

// opening is the first byte of a JSON value, and 0 for one that is absent.
type opening byte

func (o *opening) UnmarshalJSON(data []byte) error {
	*o = opening(data[0])
	return nil
}

const exportLists = "queues|exchanges|bindings|policies|vhosts|users|parameters"

var (
	exportKey   = regexp.MustCompile(`["'](` + exportLists + `)["']\s*:\s*\[|["']rabbit(mq)?_version["']\s*:`)
	scenarioKey = regexp.MustCompile(`\bpublishers["']?\s*:`)
	// A chart's values may have a key of that name further in.
	topScenarioKey = regexp.MustCompile(`(?m)^["']?publishers["']?\s*:`)
)

// IsExport tells a broker's export, or a manifest or Helm values around one, from a scenario, even if it is not valid.
func IsExport(data []byte) bool {
	data, err := notation.Text(data)
	return err == nil && (isBareExport(data) || isWrapper(data))
}

func isBareExport(data []byte) bool {
	var top map[string]opening
	if json.Unmarshal(data, &top) != nil {
		return exportKey.Match(data) && !scenarioKey.Match(data)
	}
	for list := range strings.SplitSeq(exportLists, "|") {
		if top[list] == '[' {
			return top["publishers"] == 0
		}
	}
	return top["rabbit_version"] != 0 || top["rabbitmq_version"] != 0
}

var placeholder = regexp.MustCompile(`^(?s:.)?[{$]\{`)

const howToExport = "make one with: rabbitmqctl export_definitions definitions.json"

// decodeExport never passes on the decoder's own words, which quote the file.
func decodeExport(name string, data []byte) (*export, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: larger than %d MiB; export one vhost", name, MaxBytes>>20)
	}
	data, err := notation.Text(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; save it as UTF-8", name, err)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fmt.Errorf("%s: the file is empty; %s", name, howToExport)
	}
	e, err := decodeJSON(name, data, func(position string) string { return name + ":" + position })
	if err != nil && isWrapper(data) {
		return decodeWrapper(name, data)
	}
	return e, err
}

// decodeJSON has at to say where in the file a line and column of data are.
func decodeJSON(name string, data []byte, at func(position string) string) (*export, error) {
	e := export{sources: [][]byte{data}}
	err := json.Unmarshal(data, &e)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		cause := notation.JSONSlip(data, syntax)
		if placeholder.Match(data[max(syntax.Offset-2, 0):]) {
			cause = renderFirst
		}
		return nil, fmt.Errorf("%s: invalid JSON; %s", at(notation.Position(data, syntax.Offset)), cause)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		if mismatch.Offset > 0 {
			name = at(notation.Position(data, mismatch.Offset))
		}
		return nil, fmt.Errorf("%s: %s must be %s", name, strings.ToLower(mismatch.Field), shape(mismatch.Type))
	}
	if ours, ok := errors.AsType[misshapen](err); ok {
		return nil, fmt.Errorf("%s: %w", name, ours)
	}
	if err != nil || e.Queues == nil && e.Exchanges == nil && !isBareExport(data) {
		return nil, fmt.Errorf("%s: not a definitions export, which is an object with lists of queues and exchanges; %s", name, howToExport)
	}
	return &e, nil
}

func shape(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return "a list, [...], in a definitions export"
	case reflect.String:
		return "a single value"
	default:
		return "an object, {...}"
	}
}
