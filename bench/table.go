//go:build unix

package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"dlxbench/internal/compare"
)

// row is one client's runs on one load.
type row struct {
	load   load
	client client
	runs   []measurement
}

// spread returns the lowest, median and highest of a figure.
func spread[T any](runs []T, figure func(T) float64) (lowest, median, highest float64) {
	values := make([]float64, len(runs))
	for i, m := range runs {
		values[i] = figure(m)
	}
	return slices.Min(values), compare.Median(values), slices.Max(values)
}

func microsPerDelivery(m measurement) float64 {
	return float64(m.cpu.Microseconds()) / float64(m.Deliveries)
}

// printTable writes Markdown, for docs/performance.md. The first row of a load is dlxbench's.
func printTable(w io.Writer, rows []*row) error {
	var table strings.Builder
	table.WriteString("| load | client | CPU µs a delivery (range) | dlxbench ÷ this | deliveries a second (range) | rate error | peak MB |\n|---|---|---|---|---|---|---|\n")
	var ours float64
	for i, r := range rows {
		lowest, median, highest := spread(r.runs, microsPerDelivery)
		slowest, rate, fastest := spread(r.runs, func(m measurement) float64 { return m.Rate })
		_, memory, _ := spread(r.runs, func(m measurement) float64 { return m.peakMB })
		rateError := ""
		if r.load.rate > 0 {
			rateError = fmt.Sprintf("%+.2f%%", 100*(rate/float64(r.load.rate)-1))
		}
		share := ""
		if i == 0 || rows[i-1].load != r.load {
			ours = median
		} else {
			share = fmt.Sprintf("%.2f", ours/median)
		}
		fmt.Fprintf(&table, "| %s | %s | %.1f (%.1f to %.1f) | %s | %.0f (%.0f to %.0f) | %s | %.0f |\n",
			r.load.name, r.client.name, median, lowest, highest, share, rate, slowest, fastest, rateError, memory)
	}
	_, err := io.WriteString(w, table.String())
	return err
}
