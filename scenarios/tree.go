package scenarios

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// keyKind is what the keys of a map are.
type keyKind int

const (
	keywords   keyKind = iota // the language's own, in any letter case
	userNames                 // of queues, consumers and so on
	tableNames                // of AMQP arguments and headers, and of environment variables
)

// under gives the kind of the map that key holds.
func (k keyKind) under(key string) keyKind {
	if k == keywords {
		switch key {
		case "exchanges", "queues", "publishers", "consumers", "services", "replays", "variants":
			return userNames
		case "arguments", "headers", "env":
			return tableNames
		}
	}
	return keywords
}

// readTree parses one YAML document into a tree with no aliases, merge keys or duplicates.
func readTree(p *problems, data []byte, kind keyKind, place func(int) line) *yaml.Node {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	root := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: int(place(1))}
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			at, cause := explainSyntax(data, err)
			p.fail(place(at), "%s", cause)
			return root
		case len(document.Content) == 0 || isNull(document.Content[0]):
		case !isNull(root):
			p.fail(place(document.Line), "a second YAML document starts here; keep one scenario in a file and use variants")
			return root
		default:
			f := flattener{problems: p, place: place}
			root = f.flatten(document.Content[0], kind, 0)
		}
	}
}

// barePlaceholder finds a ${ outside quotes, after a bracket or a brace.
var barePlaceholder = regexp.MustCompile(`^[^"'#]*[\[{]([^"'#]|"[^"]*"|'[^']*')*\$\{`)

func explainSyntax(data []byte, err error) (int, string) {
	var syntax *yaml.LoadError
	if !errors.As(err, &syntax) {
		return 1, "not valid YAML: " + err.Error()
	}
	at := 0
	for text := range bytes.Lines(data) {
		at++
		if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
			return at, "this line is not UTF-8 text; save the file as UTF-8"
		}
		// The parser often notices on the line after the cause.
		if at != syntax.Mark.Line && at != syntax.Mark.Line-1 {
			continue
		}
		indent := text[:len(text)-len(bytes.TrimLeft(text, " \t"))]
		switch {
		case at == syntax.Mark.Line && bytes.ContainsRune(indent, '\t'):
			return at, "this line is indented with a tab; YAML needs spaces"
		case bytes.Contains(text, []byte(":\u00a0")):
			return at, "a no-break space (U+00A0) follows the colon; replace it with a plain space"
		case at == syntax.Mark.Line && barePlaceholder.Match(text):
			return at, `${...} needs quotes inside [ ] or { }; write "${url}"`
		case bytes.HasPrefix(text, []byte("```")):
			return at, "this line is a Markdown fence; remove it"
		}
	}
	return syntax.Mark.Line, strings.TrimSpace("not valid YAML: " + syntax.Message + " " + syntax.ContextMsg)
}

type flattener struct {
	*problems
	place  func(int) line
	values int
	bytes  int
}

func (f *flattener) flatten(n *yaml.Node, kind keyKind, depth int) *yaml.Node {
	at := f.place(n.Line)
	if f.values++; f.values > maxValues {
		f.fail(at, "more than %d values once aliases are written out; use fewer aliases", maxValues)
	}
	if f.bytes += len(n.Value); f.bytes > maxTextBytes {
		f.fail(at, "more than %d MiB of text once aliases are written out; use fewer aliases", maxTextBytes>>20)
	}
	if depth > maxNesting {
		f.fail(at, "nested more than %d deep; check for an alias inside its own anchor", maxNesting)
	}
	if f.err != nil {
		return newMap(at)
	}
	if n.Kind == yaml.AliasNode {
		return f.flatten(n.Alias, kind, depth+1)
	}
	out := &yaml.Node{Kind: n.Kind, Tag: n.ShortTag(), Value: n.Value, Line: int(at)}
	if n.Kind == yaml.MappingNode {
		f.flattenMap(out, n, kind, depth)
		return out
	}
	for _, item := range n.Content {
		out.Content = append(out.Content, f.flatten(item, kind, depth+1))
	}
	return out
}

func (f *flattener) flattenMap(out, n *yaml.Node, kind keyKind, depth int) {
	seen := map[string]int{}
	var merged []*yaml.Node
	for rawKey, value := range pairs(n) {
		key := f.flatten(rawKey, kind, depth+1)
		if key.Kind != yaml.ScalarNode {
			f.fail(lineOf(key), "a key must be plain text")
		}
		if key.Tag == "!!merge" && rawKey.Style == 0 {
			merged = append(merged, items(f.flatten(value, kind, depth+1))...)
			continue
		}
		if kind == keywords {
			key.Value = strings.ToLower(key.Value)
		}
		if first, ok := seen[key.Value]; ok {
			f.fail(lineOf(key), "duplicate key %q, first given on line %d; keep one", key.Value, first)
		}
		seen[key.Value] = rawKey.Line
		out.Content = append(out.Content, key, f.flatten(value, kind.under(key.Value), depth+1))
	}
	for _, source := range merged {
		if source.Kind != yaml.MappingNode {
			f.fail(lineOf(source), "<< merges maps only; point it at the anchor of a map")
			return
		}
		for key, value := range pairs(source) {
			if _, ok := seen[key.Value]; !ok {
				seen[key.Value] = key.Line
				out.Content = append(out.Content, key, value)
			}
		}
	}
}
