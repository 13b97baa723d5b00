//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"dlxbench/result"
	"dlxbench/runner"
	"dlxbench/scenarios"
)

// A tenth of the messages are retried once, so that both latency and lateness are measured.
const accuracyScenario = `
duration: %v
queues: {q: {}}
publishers: {p: {to: q, rate: %v}}
consumers: {c: {queue: q, prefetch: 1000, fail: {transient: 10%%}, strategy: {type: delay, delay: 100ms}}}`

// printAccuracy shows what the harness adds to its timings, up to near the broker's limit, with and without batching.
func printAccuracy(ctx context.Context, s stage, repeats int) error {
	defer runner.Govern()()
	endpoint, err := runner.ParseEndpoint(s.url)
	if err != nil {
		return err
	}
	play := func(rate any, unbatched bool) (*result.Run, error) {
		file, err := scenarios.Parse("accuracy.yaml", fmt.Appendf(nil, accuracyScenario, s.duration, rate))
		if err != nil {
			return nil, err
		}
		plans, err := file.Plans(scenarios.Options{})
		if err != nil {
			return nil, err
		}
		return runner.Run(ctx, plans[0], runner.Options{Endpoints: []runner.Endpoint{endpoint}, Unbatched: unbatched})
	}
	flatOut, err := play("max", false)
	if err != nil {
		return err
	}
	limit := flatOut.Publish.Rate
	fmt.Printf("The broker's limit on this load was %.0f a second. Times are ms, p50 / p99.\n\n", limit)
	fmt.Println("| rate | batching | rate error | latency | lateness | pacer lag | stamp lag |\n|---|---|---|---|---|---|---|")
	for _, rate := range []int{1, 100, 2000, int(limit * 0.5), int(limit * 0.8)} {
		runs := map[bool][]*result.Run{}
		for range repeats {
			for _, unbatched := range []bool{false, true} {
				if unbatched && rate != 100 && rate != 2000 {
					continue
				}
				run, err := play(rate, unbatched)
				if err != nil {
					return err
				}
				runs[unbatched] = append(runs[unbatched], run)
			}
		}
		printAccuracyRow(rate, "on", runs[false])
		printAccuracyRow(rate, "off", runs[true])
	}
	return nil
}

func printAccuracyRow(rate int, batching string, runs []*result.Run) {
	if len(runs) == 0 {
		return
	}
	_, rateError, _ := spread(runs, func(r *result.Run) float64 { return 100 * (r.Publish.Rate/float64(rate) - 1) })
	fmt.Printf("| %d | %s | %+.3f%% |", rate, batching, rateError)
	for _, dist := range []func(*result.Run) *result.Dist{
		func(r *result.Run) *result.Dist { return &r.Latency.Dist },
		func(r *result.Run) *result.Dist { return cmp.Or(r.Delays["q.retry"], &result.Delay{}).Late },
		func(r *result.Run) *result.Dist { return r.Harness.PacerLag },
		func(r *result.Run) *result.Dist { return r.Harness.StampLag },
	} {
		if slices.ContainsFunc(runs, func(r *result.Run) bool { return dist(r) == nil }) {
			fmt.Print(" - |")
			continue
		}
		_, p50, _ := spread(runs, func(r *result.Run) float64 { return dist(r).P50 })
		_, p99, _ := spread(runs, func(r *result.Run) float64 { return dist(r).P99 })
		fmt.Printf(" %.2f / %.2f |", p50*1e3, p99*1e3)
	}
	fmt.Println()
}
