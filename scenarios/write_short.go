package scenarios

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"dlxbench/internal/notation"
)

// Path leads to a key of a scenario: {"drain"}, {"queues", "orders"} or {"queues", "orders", "ttl"}.
type Path [3]string

// Comments go above keys. Each must be one line of printable text.
type Comments map[Path][]string

// ShortYAML writes the plan for a person to edit, with comments and without what goes without saying.
// A count that is 0 in the plan, like a list that is empty, is left to its default.
func (p *Plan) ShortYAML(comments Comments) string {
	var root yaml.Node
	if err := root.Encode(p.document()); err != nil {
		return p.YAML() // which says why
	}
	comments.shorten(&root, Path{}, 0)
	quoteOddText(&root)
	return sectionStart.ReplaceAllString(dump(&root, yaml.WithCompactSeqIndent(false)), "\n$0")
}

var (
	sectionStart = regexp.MustCompile(`(?m)^(#.*\n)*\w+:$`)
	plainText    = regexp.MustCompile(`^[\w./%-]*$`)
	shortOmits   = map[string]string{"seed": fmt.Sprint(defaultSeed), "durable": "true", "persistent": "true"}
)

// shorten works on the map at a path of this depth. At depth 1 its keys are the user's names.
func (c Comments) shorten(n *yaml.Node, path Path, depth int) {
	for key, value := range pairs(&yaml.Node{Kind: n.Kind, Content: slices.Clone(n.Content)}) {
		path[depth] = key.Value
		for _, line := range c[path] {
			key.HeadComment = strings.TrimPrefix(key.HeadComment+"\n# "+line, "\n")
		}
		if depth < len(path)-1 {
			c.shorten(value, path, depth+1)
		}
		if depth == 1 {
			continue
		}
		switch key.Value {
		case "duration", "warmup", "drain", "ttl", "expires", "consumer_timeout", "start_timeout":
			d, _ := time.ParseDuration(value.Value) // as it was just written
			value.Value = notation.DurationText(d)
		case "fail":
			for kind, part := range pairs(value) {
				if f, ok := notation.Number(part.Value); ok && kind.Value != "times" && kind.Value != "over_capacity" {
					*part = *newText(fmt.Sprintf("%.12g%%", 100*f), 0)
				}
			}
		case "bind", "arguments", "headers", "on_failure":
			for _, item := range items(value) {
				item.Style = yaml.FlowStyle
			}
		}
		if usual, has := shortOmits[key.Value]; has && value.Value == usual {
			take(n, key.Value)
		}
	}
}

// quoteOddText uses double quotes, in which YAML escapes what a terminal or an editor would act on.
func quoteOddText(n *yaml.Node) {
	if n.Kind == yaml.ScalarNode && (n.Style != 0 || !plainText.MatchString(n.Value)) {
		n.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		quoteOddText(child)
	}
}
