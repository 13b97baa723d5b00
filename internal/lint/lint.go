// Package lint finds, with no broker, the routes of a scenario or an export that lose or loop messages.
// It leaves how a message is routed to routing, and printing the findings to report.
package lint

import (
	"fmt"
	"slices"

	"dlxbench/internal/advice"
	"dlxbench/internal/definitions"
	"dlxbench/internal/rabbit"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// Certainty says how much a finding can be relied on, and whether it is a fault.
type Certainty string

// The certainties, gravest first.
const (
	Certain    Certainty = "certain"    // a message that takes the route is lost, loops or goes astray, or the queue cannot work
	Possible   Certainty = "possible"   // it takes something more, which the message names
	Deliberate Certainty = "deliberate" // the file asks for the discard
	Unknown    Certainty = "unknown"    // the file does not show enough
)

var gravestFirst = []Certainty{Certain, Possible, Deliberate, Unknown}

// The codes that only the linter gives; the rest are those of a run.
const (
	DLQDiscards        = "dlq-discards"
	DeliveryLimitDrop  = "delivery-limit-drop"
	FailuresDropped    = "failures-dropped"
	FanoutIgnoresKeys  = "fanout-ignores-keys"
	UnusedDLX          = "unused-dlx"
	UnsupportedSetting = "unsupported-setting"
	RetryNotDelayed    = "retry-not-delayed"
	QueueHangs         = "queue-hangs"
	UnknownRoute       = "unknown-route"
)

// Finding is one broken or doubtful place in a topology.
type Finding struct {
	Code      string    `json:"code"`
	Certainty Certainty `json:"certainty"`
	// Versions says on which it holds, such as "from 4.3"; "" if on all, or if the version is known.
	Versions string `json:"versions,omitempty"`
	VHost    string `json:"vhost,omitempty"`
	Variant  string `json:"variant,omitempty"`
	Queue    string `json:"queue"` // "" for a publisher's own route
	// Also lists further queues whose messages end at the same place.
	Also    []string       `json:"also,omitempty"`
	Message string         `json:"message"`
	Path    []result.Route `json:"path"`
}

// Scenario is ScenarioOn a broker of any version.
func Scenario(plan *scenarios.Plan) []Finding { return ScenarioOn(plan, "") }

// ScenarioOn follows a scenario's messages from its publishers through every failure, on a broker
// of a version such as 4.2.5, or "" if that is not known.
func ScenarioOn(plan *scenarios.Plan, brokerVersion string) []Finding {
	var g *graph
	var routes []Finding
	findings := onVersions(brokerVersion, func(v rabbit.Version) []Finding {
		if g == nil || g.versionMatters {
			g = newGraph(definitions.VHost{Plan: plan}, false, v)
			routes = slices.Concat(g.deadEnds(), g.cycles((*queueNode).brokerExit, nil), g.discards(), g.fanOuts(), g.keyedFanouts(), g.unusedDLX(), g.headOfLine(), g.earlyAcks())
			routes = append(routes, g.idleDeadLetters(routes)...)
		}
		return slices.Concat(routes, g.retries(v, routes), g.unsupported(v), g.undelayed(v), g.timeouts(v))
	})
	findings = besideServices(plan, findings)
	for i := range findings {
		findings[i].Variant = plan.Variant
	}
	return ranked(findings)
}

// Export follows every key that a queue's bindings show through every death that it can meet.
func Export(vhost definitions.VHost) []Finding {
	g := newGraph(vhost, true, rabbit.Current) // an export's routes are the same on every version
	cycles := g.cycles((*queueNode).brokerExit, nil)
	byVersion := onVersions(vhost.Version, func(v rabbit.Version) []Finding {
		return slices.Concat(g.deliveryLimits(v), g.distantLimitCycles(v, cycles), g.unsupported(v), g.hangs(v))
	})
	findings := slices.Concat(g.deadEnds(), cycles, g.discards(), byVersion, g.sharedReturns(), g.keyedFanouts(), g.unusedDLX(), g.policies(), g.doubts())
	for i := range findings {
		f := &findings[i]
		f.VHost = vhost.Name
		if policies := vhost.Policies[f.Queue]; len(policies) > 0 && f.Certainty != Unknown {
			f.Message += fmt.Sprintf(" Some settings of %q come from policy %s.", f.Queue, advice.Quoted(policies))
		}
	}
	return ranked(findings)
}

// ranked puts the gravest first.
func ranked(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return slices.Index(gravestFirst, a.Certainty) - slices.Index(gravestFirst, b.Certainty)
	})
	return findings
}

// Distinct keeps the first finding of each code at each queue of a variant.
func Distinct(findings []Finding) []Finding {
	return distinct(findings, func(f Finding) [3]string { return [3]string{f.Variant, f.Code, f.Queue} })
}

func distinct[T any, K comparable](all []T, id func(T) K) []T {
	seen := make(map[K]bool, len(all))
	return slices.DeleteFunc(all, func(one T) bool {
		repeated := seen[id(one)]
		seen[id(one)] = true
		return repeated
	})
}
