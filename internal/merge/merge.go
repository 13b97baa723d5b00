// Package merge joins the shards of one run, each field by its merge tag in package result.
// It leaves the verdict on the whole to package judge.
package merge

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"dlxbench/internal/judge"
	"dlxbench/result"
)

// Shards joins the shards of one run and judges it again.
func Shards(parts []result.Named) (*result.Result, error) {
	if err := checkParts(parts); err != nil {
		return nil, err
	}
	// One that was interrupted has fewer runs.
	longest := slices.MaxFunc(parts, func(a, b result.Named) int { return len(a.Runs) - len(b.Runs) })
	merged := *longest.Result
	merged.Shard, merged.Shards, merged.Runs = nil, longest.Shard.Count, nil
	for i, model := range longest.Runs {
		var runs []*result.Run
		present := map[int]bool{}
		for _, part := range parts {
			if i >= len(part.Runs) {
				continue
			}
			if run := part.Runs[i]; run.Variant != model.Variant || run.Repeat != model.Repeat || run.Expanded != model.Expanded {
				return nil, fmt.Errorf("%s and %s played different scenarios as run %d; give each shard the same file and flags", part.Name, longest.Name, i+1)
			}
			runs, present[part.Shard.Index] = append(runs, part.Runs[i]), true
			if part.Started.Before(merged.Started) {
				merged.Started = part.Started
			}
		}
		run, err := mergeRuns(runs)
		if err != nil {
			return nil, err
		}
		for index := range merged.Shards {
			if !present[index] {
				run.MissingShards = append(run.MissingShards, index)
			}
		}
		if len(run.MissingShards) > 0 {
			run.Complete, run.Stopped = false, fmt.Sprintf("of %d shards, these are missing: %s", merged.Shards, strings.Trim(fmt.Sprint(run.MissingShards), "[]"))
			run.Broker.CPUPerMessage = nil // the broker worked for their messages too
		}
		judge.Run(run)
		merged.Runs = append(merged.Runs, run)
	}
	return &merged, nil
}

func checkParts(parts []result.Named) error {
	if len(parts) == 0 {
		return errors.New("there is nothing to merge")
	}
	first, given := parts[0], map[int]string{}
	for _, part := range parts {
		switch shard := part.Shard; {
		case shard == nil || shard.Index < 0 || shard.Index >= shard.Count || shard.Count > maxShards:
			return fmt.Errorf("%s is not a shard; merge takes the results of run --shard I/N", part.Name)
		case part.Scenario != first.Scenario:
			return fmt.Errorf("%s is from the scenario %q, and %s from %q; merge the shards of one run", part.Name, part.Scenario, first.Name, first.Scenario)
		case shard.Count != first.Shard.Count:
			return fmt.Errorf("%s is one of %d shards, and %s one of %d; merge the shards of one run", part.Name, shard.Count, first.Name, first.Shard.Count)
		case given[shard.Index] != "":
			return fmt.Errorf("%s and %s are both shard %d; give each once", given[shard.Index], part.Name, shard.Index)
		}
		given[part.Shard.Index] = part.Name
	}
	return nil
}

// maxShards is far above what a run allows, and bounds the work on a damaged file.
const maxShards = 100_000

// Latencies makes one latency of several; nil if a histogram is missing or damaged, since percentiles cannot be averaged.
func Latencies(latencies []*result.Latency) *result.Latency {
	if len(latencies) < 2 {
		return cmp.Or(latencies...)
	}
	var m merger
	var parts []part
	for _, l := range latencies {
		parts = append(parts, part{Value: reflect.ValueOf(l)})
	}
	if joined := m.joined(parts, ""); m.err == nil {
		return joined.Interface().(*result.Latency)
	}
	return nil
}
