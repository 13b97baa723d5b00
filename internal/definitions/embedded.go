package definitions

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"dlxbench/internal/notation"
)

// embedded is a set of definitions inside a Kubernetes manifest or Helm values.
type embedded struct {
	json   []byte
	line   int
	holder *yaml.Node // the map that it is a value of
	// verbatim is true where json has the lines and columns of the file.
	verbatim bool
}

var (
	// wrapperKey tells a manifest or a chart's values, even one that is not valid YAML.
	wrapperKey     = regexp.MustCompile(`(?m)(^|[{,])[ \t-]*["']?(apiVersion|extraSecrets|loadDefinition|stringData)["']?\s*:|\.json["']?\s*:\s*[|>]`)
	definitionsKey = regexp.MustCompile(`(?i)definition`)
	listKey        = regexp.MustCompile(`^(` + exportLists + `)$`)
	// plainCause has the parser's messages that hold nothing of the file.
	plainCause = regexp.MustCompile(`^((did|could) not find expected|mapping values are not|found (character that|a tab|unexpected|unknown escape))`)
)

const renderFirst = "this is a template; render it first, as with helm template"

// isWrapper tells a file that holds definitions, or is of a kind that would, from a scenario.
func isWrapper(data []byte) bool {
	if wrapperKey.Match(data) && !scenarioKey.Match(data) {
		return true
	}
	if !definitionsKey.Match(data) && !wrapperKey.Match(data) || topScenarioKey.Match(data) {
		return false
	}
	found, _ := findEmbedded(data, 0)
	return len(found) > 0
}

// decodeWrapper reads the definitions of a wrapper. Several in one map are one set, as the files of
// a directory are to the broker. Others may be for different brokers, so they are refused.
func decodeWrapper(name string, data []byte) (*export, error) {
	found, err := findEmbedded(data, 0)
	if err != nil {
		return nil, explainYAML(name, data, err)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s: no definitions in this manifest or values file; give the one with their JSON, or %s", name, howToExport)
	}
	var all *export
	var first embedded
	for _, one := range found {
		e, err := one.decode(name)
		switch {
		case err != nil:
			return nil, err
		case all == nil || !all.hasTopology() && one.holder != first.holder:
			all, first = e, one
		case one.holder == first.holder:
			all.merge(e)
		case e.hasTopology() && !sameText(one.json, first.json):
			return nil, fmt.Errorf("%s:%d: a second set of definitions, after that of line %d; keep one in a file", name, one.line, first.line)
		}
	}
	return all, nil
}

func (e embedded) decode(name string) (*export, error) {
	if e.verbatim {
		return decodeJSON(fmt.Sprintf("%s:%d", name, e.line), e.json, func(position string) string { return name + ":" + position })
	}
	name = fmt.Sprintf("%s:%d", name, e.line)
	return decodeJSON(name, e.json, func(position string) string { return name + ": at " + position + " of this value" })
}

func sameText(a, b []byte) bool {
	return slices.EqualFunc(bytes.Fields(a), bytes.Fields(b), bytes.Equal)
}

// explainYAML passes on no message that could quote the file: a password that starts with * reads as an alias.
func explainYAML(name string, data []byte, err error) error {
	cause := "put quotes around a value that starts with a symbol"
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return fmt.Errorf("%s: invalid YAML; %s", name, cause)
	}
	lines := bytes.Split(data, []byte("\n"))
	for i, line := range lines[:min(syntax.Mark.Line, len(lines))] {
		if bytes.HasPrefix(line, []byte("```")) {
			return fmt.Errorf("%s:%d: this line is a Markdown fence; remove it", name, i+1)
		}
		if bytes.HasPrefix(bytes.TrimSpace(line), []byte("{{")) || i+1 == syntax.Mark.Line && bytes.Contains(line, []byte("{{")) {
			return fmt.Errorf("%s:%d: %s", name, i+1, renderFirst)
		}
	}
	if plainCause.MatchString(syntax.Message) {
		cause = syntax.Message
	}
	return fmt.Errorf("%s:%d: invalid YAML; %s", name, max(syntax.Mark.Line, 1), cause)
}

// finder goes by what a value holds rather than by its path, since each chart has its own.
type finder struct {
	lines [][]byte
	depth int // of manifests within values
	found []embedded
}

func findEmbedded(data []byte, depth int) ([]embedded, error) {
	f := finder{lines: bytes.SplitAfter(data, []byte("\n")), depth: depth}
	decoder := yaml.NewDecoder(bytes.NewReader(notation.JSONAsYAML(data)))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return f.found, nil
		} else if err != nil {
			return nil, err
		}
		f.visit("", &document, nil)
	}
}

// visit follows no alias: it meets the value at its anchor.
func (f *finder) visit(key string, n, holder *yaml.Node) {
	switch n.Kind {
	case yaml.ScalarNode:
		f.visitText(key, n, holder)
	case yaml.MappingNode:
		if definitionsKey.MatchString(key) {
			if data := listsAsJSON(n); data != nil {
				f.found = append(f.found, embedded{json: data, line: n.Line, holder: n})
				return
			}
		}
		for pair := range slices.Chunk(n.Content, 2) {
			// kubectl keeps an older copy of the whole object in an annotation.
			if pair[0].Value != "annotations" {
				f.visit(pair[0].Value, pair[1], n)
			}
		}
	default:
		for _, item := range n.Content {
			f.visit("", item, n)
		}
	}
}

func (f *finder) visitText(key string, n, holder *yaml.Node) {
	data := []byte(n.Value)
	// A Secret's data is in base64, which may be folded.
	if decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(n.Value), "")); err == nil {
		if data, err = notation.Text(decoded); err != nil {
			return
		}
	}
	named := definitionsKey.MatchString(key) && strings.HasSuffix(key, ".json")
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) && (named || isBareExport(data) && brokerKey.Match(data)):
		placed, verbatim := f.inPlace(n, data)
		f.found = append(f.found, embedded{placed, n.Line, holder, verbatim})
	case f.depth == 0 && n.Style&yaml.LiteralStyle != 0 && wrapperKey.Match(data):
		// A chart's extraDeploy holds whole manifests as text.
		if placed, verbatim := f.inPlace(n, data); verbatim {
			inner, _ := findEmbedded(placed, 1) // text that is not YAML is some other file
			f.found = append(f.found, inner...)
		}
	}
}

// brokerKey tells definitions from an application's own settings, which may list users or queues too.
var brokerKey = regexp.MustCompile(`"(rabbit(mq)?_version|vhosts?|durable|arguments|destination|definition)"\s*:`)

// inPlace gives a literal block at the lines and columns that it has in the file.
func (f *finder) inPlace(n *yaml.Node, data []byte) (_ []byte, verbatim bool) {
	end := n.Line + bytes.Count(bytes.TrimRight(data, "\n"), []byte("\n")) + 1
	if n.Style&yaml.LiteralStyle == 0 || end > len(f.lines) {
		return data, false
	}
	placed := append(bytes.Repeat([]byte("\n"), n.Line), bytes.Join(f.lines[n.Line:end], nil)...)
	if !sameText(placed, data) {
		return data, false
	}
	return placed, true
}

// listsAsJSON reads definitions that a chart takes list by list: as YAML, or as the JSON between
// the list's brackets. It is nil for a map with no such list.
func listsAsJSON(n *yaml.Node) []byte {
	var members []string
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0].Value, pair[1]
		// Users are left where they lie, with their passwords.
		if !listKey.MatchString(key) || key == "users" {
			continue
		}
		if value.Kind == yaml.AliasNode {
			value = value.Alias
		}
		list := strings.TrimSpace(value.Value)
		switch {
		case value.Kind == yaml.SequenceNode:
			var items any
			list = "{}" // no list, which the decoder then says
			if value.Decode(&items) == nil {
				if data, err := json.Marshal(items); err == nil {
					list = string(data)
				}
			}
		case strings.HasPrefix(list, "{"):
			list = "[" + list + "]"
		case !strings.HasPrefix(list, "["):
			continue
		}
		members = append(members, fmt.Sprintf("%q:%s", key, list))
	}
	if members == nil {
		return nil
	}
	return []byte("{" + strings.Join(members, ",\n") + "}")
}
