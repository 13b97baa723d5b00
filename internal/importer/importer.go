// Package importer makes a scenario of some queues of an export: it chooses what to keep, and comments on
// what it changed. It leaves reading the export to definitions, and writing YAML to scenarios.
package importer

import (
	"errors"
	"fmt"
	"slices"

	"dlxbench/internal/advice"
	"dlxbench/internal/definitions"
	"dlxbench/internal/notation"
	"dlxbench/scenarios"
)

// shortList is how many names an error suggests.
const shortList = 3

// maxWorkQueues is the most that are taken from a whole vhost, since each gets clients of its own.
const maxWorkQueues = 200

// Import writes a commented scenario for some queues and all that their failures can reach, or with no
// queues for a whole vhost. The vhost may be "" if only one fits.
func Import(vhosts []definitions.VHost, vhost string, queues ...string) (string, error) {
	v, err := vhostWith(vhosts, vhost, queues)
	if err != nil {
		return "", err
	}
	x := newExtract(v)
	if x.whole = len(queues) == 0; x.whole {
		switch queues = x.workQueues(); {
		case len(queues) == 0:
			return "", fmt.Errorf("every queue of vhost %q looks like a wait or dead-letter queue; name those with consumers with --queue", v.Name)
		case len(queues) > maxWorkQueues:
			return "", fmt.Errorf("vhost %q has %d work queues, and a whole one may have %d; name some with --queue", v.Name, len(queues), maxWorkQueues)
		}
	}
	x.choose(queues)
	source := x.yaml()
	file, err := scenarios.Parse("the imported scenario", []byte(source))
	if err == nil {
		_, err = file.Plans(scenarios.Options{})
	}
	if err != nil {
		return "", fmt.Errorf("the routes of %s do not fit a scenario: %w", advice.Quoted(queues), err)
	}
	return source, nil
}

// vhostWith finds the one vhost that has all the queues.
func vhostWith(vhosts []definitions.VHost, vhost string, queues []string) (*definitions.VHost, error) {
	var found *definitions.VHost
	var vhostNames, fitting, queueNames []string
	holders := map[string][]string{}
	for i := range vhosts {
		v := &vhosts[i]
		vhostNames = append(vhostNames, v.Name)
		wanted := vhost == "" || vhost == v.Name
		for _, q := range v.Plan.Queues {
			if holders[q.Name] = append(holders[q.Name], v.Name); wanted {
				queueNames = append(queueNames, q.Name)
			}
		}
		lacks := func(queue string) bool { return !slices.Contains(holders[queue], v.Name) }
		if wanted && len(v.Plan.Queues) > 0 && !slices.ContainsFunc(queues, lacks) {
			found, fitting = v, append(fitting, v.Name)
		}
	}
	switch {
	case vhost != "" && !slices.Contains(vhostNames, vhost):
		return nil, fmt.Errorf("no vhost %q; nearest: %s", vhost, nearestNames(vhost, vhostNames))
	case len(fitting) == 1:
		return found, nil
	case len(fitting) > 1 && len(queues) == 0:
		return nil, fmt.Errorf("%d vhosts have queues (%s); choose one with --vhost", len(fitting), advice.Quoted(fitting))
	case len(fitting) > 1:
		return nil, fmt.Errorf("queue %q is in %d vhosts (%s); choose one with --vhost", queues[0], len(holders[queues[0]]), advice.Quoted(holders[queues[0]]))
	}
	for _, queue := range queues {
		switch in := holders[queue]; {
		case len(in) > 0 && vhost != "" && !slices.Contains(in, vhost):
			return nil, fmt.Errorf("queue %q is not in vhost %q but in %s; change --vhost", queue, vhost, advice.Quoted(in))
		case len(in) == 0 && len(queueNames) == 0:
			return nil, fmt.Errorf("no queue %q, nor any other; export a vhost that has queues", queue)
		case len(in) == 0:
			return nil, fmt.Errorf("no queue %q; nearest: %s", queue, nearestNames(queue, queueNames))
		}
	}
	if len(queues) == 0 {
		return nil, errors.New("no queues; export a vhost that has some")
	}
	return nil, fmt.Errorf("no one vhost has all of %s; import each vhost by itself", advice.Quoted(queues))
}

func nearestNames(word string, known []string) string {
	var nearest []string
	for len(nearest) < shortList && len(known) > 0 {
		name, _ := notation.Nearest(word, known)
		nearest = append(nearest, name)
		known = slices.DeleteFunc(known, func(other string) bool { return other == name })
	}
	return advice.Quoted(nearest)
}
