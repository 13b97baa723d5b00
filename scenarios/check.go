package scenarios

import (
	"maps"
	"slices"
	"strings"
	"time"

	"dlxbench/internal/figure"
	"dlxbench/internal/judge"
	"dlxbench/result"
)

// checkDoc is written as its text alone, unless it is optional.
type checkDoc struct {
	origin `yaml:"-"`
	Check  string `yaml:"check" need:"key"`
	// Optional lets it name a queue that the scenario lacks, as one variant written out alone may.
	Optional bool `yaml:"optional,omitempty"`
}

func (d checkDoc) MarshalYAML() (any, error) {
	if !d.Optional {
		return d.Check, nil
	}
	type asMap checkDoc
	return asMap(d), nil
}

// strayCheck names a queue that its variant lacks.
type strayCheck struct {
	text, queue string
	at          line
}

func (b *builder) addChecks(docs []checkDoc) (strays []strayCheck) {
	for _, d := range docs {
		text, at := strings.TrimSpace(d.Check), d.at("check")
		condition, err := figure.ParseCondition(text)
		if err == nil {
			err = b.plan.hasGroupsOf(condition.Path)
		}
		if err != nil {
			b.fail(at, "check %q: %v", excerpt(text), err)
			return nil
		}
		if name := condition.Path.Queue(); name != "" && b.queues[name] == nil && !d.Optional && !b.open {
			strays = append(strays, strayCheck{text, name, at})
		}
		b.plan.Checks = append(b.plan.Checks, text)
	}
	return strays
}

// addOverrules reads what the scenario says against the default verdict.
func (b *builder) addOverrules(doc *document) {
	if doc.Expect == result.Fail {
		b.plan.Expect = result.Fail
	}
	for _, given := range doc.Allow {
		code := strings.ToLower(strings.TrimSpace(string(given)))
		if !slices.Contains(judge.FindingCodes(), code) {
			b.fail(doc.at("allow"), "allow: %s is not the code of a finding; %s", excerpt(code), suggest(code, judge.FindingCodes()))
		}
		b.plan.Allow = append(b.plan.Allow, code)
	}
}

// refuseStrays refuses a check on a queue that is not among known.
func refuseStrays(p *problems, strays []strayCheck, known map[string]bool) {
	for _, stray := range strays {
		if !known[stray.queue] {
			p.fail(stray.at, "check %q: there is no queue %q; %s", excerpt(stray.text), stray.queue, suggest(stray.queue, slices.Sorted(maps.Keys(known))))
			return
		}
	}
}

func (p *Plan) queueNames() map[string]bool {
	names := map[string]bool{}
	for _, q := range p.Queues {
		names[q.Name] = true
	}
	return names
}

// queuesOfAllVariants counts those that were not chosen too, so that --variant refuses no more than a whole run.
func (f *File) queuesOfAllVariants(sets []assignment, options Options) map[string]bool {
	names := map[string]bool{}
	for _, variant := range f.variantNames() {
		// The mistakes of a variant are reported when it is chosen.
		if plan, _ := f.expand(&problems{file: f.path, sets: sets}, variant, options, make([]bool, len(sets))); plan != nil {
			maps.Copy(names, plan.queueNames())
		}
	}
	return names
}

func (w writer) check(text string) checkDoc {
	condition, _ := figure.ParseCondition(text) // one that is invalid is refused when it is read back
	queue := condition.Path.Queue()
	return checkDoc{Check: text, Optional: queue != "" && !w.knows(queue)}
}

func (b *builder) addWarmup(doc *document) {
	b.plan.Warmup = b.clockTime(time.Duration(doc.Warmup))
	if publishing, known := b.plan.publishingTime(); known && b.plan.Warmup > 0 && b.plan.Warmup >= publishing {
		b.fail(blame(doc.at("warmup"), doc.at("duration")), "warmup: %s leaves nothing of the %s of publishing to measure; shorten it, or lengthen the run", b.plan.Warmup, publishing)
	}
}
