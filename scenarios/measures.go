package scenarios

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"dlxbench/internal/figure"
)

// Measures returns why a run of the plan can have no value at a path, or nil if it can.
func (p *Plan) Measures(path figure.Path) error {
	if name := path.Queue(); name != "" && len(p.Services) == 0 && !p.queueNames()[name] { // a service declares more
		return noSuch("queue", name, slices.Sorted(maps.Keys(p.queueNames())))
	}
	if place, named := path.Fault(); named && place >= len(p.Faults) && !slices.ContainsFunc(p.Faults, func(f Fault) bool { return f.Every > 0 }) {
		if len(p.Faults) == 0 {
			return errors.New("the scenario has no faults")
		}
		return fmt.Errorf("there is no faults[%d]; the scenario's are counted from [0] to [%d]", place, len(p.Faults)-1)
	}
	if name := path.Replay(); name != "" && len(p.Replays) == 0 {
		return noSuch("replay", name, nil)
	}
	return p.hasGroupsOf(path)
}

// hasGroupsOf lets a replay pass in a plan without any, since another variant may have it.
func (p *Plan) hasGroupsOf(path figure.Path) error {
	_, consumers := p.groups()
	services, _ := p.serviceNames()
	var replays []string
	for _, r := range p.Replays {
		replays = append(replays, r.Name)
	}
	if name := path.Consumer(); name != "" && !slices.Contains(consumers, name) {
		return noSuch("consumer", name, consumers)
	}
	if name := path.Service(); name != "" && !slices.Contains(services, name) {
		return noSuch("service", name, services)
	}
	if name := path.Replay(); name != "" && len(replays) > 0 && !slices.Contains(replays, name) {
		return noSuch("replay", name, replays)
	}
	return nil
}

func noSuch(kind, name string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("there is no %s %q; the scenario has none", kind, name)
	}
	return fmt.Errorf("there is no %s %q; %s", kind, name, suggest(name, known))
}
