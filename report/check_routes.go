package report

import (
	"cmp"
	"fmt"
	"strings"

	"dlxbench/internal/lint"
	"dlxbench/result"
)

// RouteCheck is what a check of a file found. It is also the form of check --json.
type RouteCheck struct {
	File          string         `json:"file"`
	BrokerVersion string         `json:"broker_version,omitempty"` // the flag's, or else the export's
	Queues        int            `json:"queues"`                   // over all vhosts or variants
	Findings      []lint.Finding `json:"findings"`
	Unknown       []lint.Finding `json:"unknown"`
}

// NewRouteCheck starts a check with no findings.
func NewRouteCheck(file string) *RouteCheck {
	return &RouteCheck{File: file, Findings: []lint.Finding{}, Unknown: []lint.Finding{}}
}

// Add takes in the findings of one vhost or variant.
func (c *RouteCheck) Add(queues int, findings []lint.Finding) {
	c.Queues += queues
	for _, f := range findings {
		if f.Certainty == lint.Unknown {
			c.Unknown = append(c.Unknown, f)
		} else {
			c.Findings = append(c.Findings, f)
		}
	}
}

// Broken counts the certain findings.
func (c *RouteCheck) Broken() (n int) {
	for _, f := range c.Findings {
		if f.Certainty == lint.Certain {
			n++
		}
	}
	return n
}

// maxLesser is the most findings of a kind that text shows, unless they are certain.
const maxLesser = 10

// Text writes the findings with their paths, then the unknowns, then the verdict.
func (c *RouteCheck) Text() string {
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(Plain(fmt.Sprintf(format, args...)) + "\n") }
	shown, leftOut := map[string]int{}, 0
	for _, f := range c.Findings {
		if f.Certainty != lint.Certain {
			if shown[f.Code]++; shown[f.Code] > maxLesser {
				leftOut++
				continue
			}
		}
		line("%s", findingTitle(f))
		line("  %s", f.Message)
		for _, hop := range f.Path {
			line("    %s", hopText(hop))
		}
		if len(f.Also) > 0 {
			line("  Also: %s", someQueues(f.Also))
		}
		line("")
	}
	if len(c.Unknown) > 0 {
		line("unknown:")
		for _, f := range c.Unknown[:min(len(c.Unknown), maxLesser)] {
			also := ""
			if len(f.Also) > 0 {
				also = " Also: " + someQueues(f.Also)
			}
			line("  %s%s%s", findingScope(f, "", ": "), f.Message, also)
		}
		line("")
	}
	if leftOut += max(0, len(c.Unknown)-maxLesser); leftOut > 0 {
		line("%s more, none of them certain, are listed by --json.", Count(int64(leftOut)))
	}
	line("%s: %s (queues: %s, other findings: %d, unknown: %d)", c.File, c.verdict(), Count(int64(c.Queues)), len(c.Findings)-c.Broken(), len(c.Unknown))
	return out.String()
}

func (c *RouteCheck) verdict() string {
	var routes, settings int64
	for _, f := range c.Findings {
		switch {
		case f.Certainty != lint.Certain:
		case len(f.Path) == 0:
			settings++
		default:
			routes++
		}
	}
	var parts []string
	count := func(n int64, one, many string) {
		if n == 1 {
			parts = append(parts, "1 "+one)
		} else if n > 1 {
			parts = append(parts, Count(n)+" "+many)
		}
	}
	count(routes, "route loses or loops messages", "routes lose or loop messages")
	count(settings, "setting does not work", "settings do not work")
	return cmp.Or(strings.Join(parts, ", and "), "no route is certain to lose or loop messages")
}

// Brief gives a line for each finding, up to a few, to precede a run.
func (c *RouteCheck) Brief() (lines []string) {
	for _, f := range c.Findings[:min(len(c.Findings), maxLesser)] {
		lines = append(lines, Plain(fmt.Sprintf("check: %s: %s", findingTitle(f), f.Message)))
	}
	if more := len(c.Findings) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("check: %d more; dlxbench check lists them", more))
	}
	return lines
}

func findingTitle(f lint.Finding) string {
	title := fmt.Sprintf("%s (%s)%s", f.Code, f.Certainty, findingScope(f, " in ", ""))
	if f.Versions != "" {
		title += ", on RabbitMQ " + f.Versions
	}
	return title
}

func findingScope(f lint.Finding, before, after string) string {
	switch {
	case f.VHost != "":
		return before + "vhost " + f.VHost + after
	case f.Variant != "":
		return before + "variant " + f.Variant + after
	}
	return ""
}

func someQueues(names []string) string {
	if more := len(names) - maxLesser; more > 0 {
		return fmt.Sprintf("%s and %s more", strings.Join(names[:maxLesser], ", "), Count(int64(more)))
	}
	return strings.Join(names, ", ")
}

var deadEndText = map[result.DeadEnd]string{
	result.NoDeadLetter:    "no dead-letter exchange",
	result.MissingExchange: "no such exchange",
	result.Unroutable:      "no queue",
	result.ExpiryCycle:     "dropped as a cycle",
}

func hopText(hop result.Route) string {
	parts := []string{fmt.Sprintf("%s: %s", hop.From, hop.Move)}
	if hop.Exchange != "" {
		parts = append(parts, fmt.Sprintf("exchange %s, key %q", hop.Exchange, hop.Key))
	} else if hop.Key != "" || hop.DeadEnd == result.Unroutable {
		parts = append(parts, fmt.Sprintf("default exchange, key %q", hop.Key))
	}
	if len(hop.To) > 0 {
		parts = append(parts, someQueues(hop.To))
	}
	switch {
	case hop.Kept && hop.DeadEnd == result.ExpiryCycle:
		parts = append(parts, "a cycle, so held in "+hop.From)
	case hop.Kept:
		parts = append(parts, deadEndText[hop.DeadEnd]+", so held in "+hop.From)
	case hop.DeadEnd != "":
		parts = append(parts, deadEndText[hop.DeadEnd])
	}
	return strings.Join(parts, " -> ")
}
