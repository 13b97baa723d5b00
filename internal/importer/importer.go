// Package importer makes a scenario of one queue of an export: it chooses what to keep, and comments on
// what it changed. It leaves reading the export to definitions, and writing YAML to scenarios.
package importer

import (
	"fmt"
	"slices"

	"dlxbench/internal/advice"
	"dlxbench/internal/definitions"
	"dlxbench/internal/notation"
	"dlxbench/scenarios"
)

// shortList is how many names an error suggests.
const shortList = 3

// Import writes a commented scenario for a queue and all that its failures can reach. The vhost
// may be "" if only one has the queue.
func Import(vhosts []definitions.VHost, vhost, queue string) (string, error) {
	v, err := vhostWith(vhosts, vhost, queue)
	if err != nil {
		return "", err
	}
	source := newExtract(v, queue).yaml()
	file, err := scenarios.Parse("the imported scenario", []byte(source))
	if err == nil {
		_, err = file.Plans(scenarios.Options{})
	}
	if err != nil {
		return "", fmt.Errorf("queue %q and its routes do not fit a scenario: %w", queue, err)
	}
	return source, nil
}

func vhostWith(vhosts []definitions.VHost, vhost, queue string) (*definitions.VHost, error) {
	var found *definitions.VHost
	var vhostNames, holders, queueNames []string
	for i := range vhosts {
		v := &vhosts[i]
		vhostNames = append(vhostNames, v.Name)
		wanted := vhost == "" || vhost == v.Name
		for _, q := range v.Plan.Queues {
			if wanted {
				queueNames = append(queueNames, q.Name)
			}
			if q.Name == queue {
				if holders = append(holders, v.Name); wanted {
					found = v
				}
			}
		}
	}
	switch {
	case vhost != "" && !slices.Contains(vhostNames, vhost):
		return nil, fmt.Errorf("no vhost %q; nearest: %s", vhost, nearestNames(vhost, vhostNames))
	case vhost == "" && len(holders) > 1:
		return nil, fmt.Errorf("queue %q is in %d vhosts (%s); choose one with --vhost", queue, len(holders), advice.Quoted(holders))
	case found != nil:
		return found, nil
	case len(holders) > 0:
		return nil, fmt.Errorf("queue %q is not in vhost %q but in %s; change --vhost", queue, vhost, advice.Quoted(holders))
	case len(queueNames) == 0:
		return nil, fmt.Errorf("no queue %q, nor any other; export a vhost that has queues", queue)
	}
	return nil, fmt.Errorf("no queue %q; nearest: %s", queue, nearestNames(queue, queueNames))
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
