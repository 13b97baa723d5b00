package scenarios

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// doneDoc is a word, or a map with one key.
type doneDoc struct {
	word    Proof
	Log     string        `yaml:"log,omitempty"`
	Publish *exchangeName `yaml:"publish,omitempty"`
}

var doneWords = []string{string(ByDependency), string(ByAck)}

func (d *doneDoc) decodeNode(p *problems, n *yaml.Node, f field) {
	word := strings.ToLower(strings.TrimSpace(n.Value))
	if slices.Contains(doneWords, word) {
		d.word = Proof(word)
		return
	}
	if n.Kind == yaml.MappingNode {
		decodeStruct(p, n, reflect.ValueOf(d).Elem(), f)
	}
	switch {
	case (d.Log == "") == (d.Publish == nil):
		p.fail(lineOf(n), `done: write one of dependency, ack, {log: TEXT} and {publish: EXCHANGE}, where "" is the default exchange`)
	case strings.ContainsAny(d.Log, "\r\n"):
		p.fail(lineOf(n), "log: the text is looked for in one line of output; remove its line break")
	}
}

func (d doneDoc) MarshalYAML() (any, error) {
	if d.word != "" {
		return d.word, nil
	}
	type asMap doneDoc
	return asMap(d), nil
}

func (d *serviceDoc) done() Done {
	switch {
	case d.Done == nil && d.has("fail"):
		return Done{By: ByDependency}
	case d.Done == nil:
		return Done{By: ByAck}
	case d.Done.Publish != nil:
		return Done{ByPublish, string(*d.Done.Publish)}
	case d.Done.Log != "":
		return Done{ByLog, d.Done.Log}
	}
	return Done{By: d.Done.word}
}

func (writer) done(d Done) *doneDoc {
	switch d.By {
	case "":
		return nil
	case ByLog:
		return &doneDoc{Log: d.Text}
	case ByPublish:
		return &doneDoc{Publish: new(exchangeName(d.Text))}
	default:
		return &doneDoc{word: d.By}
	}
}
