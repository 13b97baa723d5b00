//go:build unix

// Command bench measures the CPU that dlxbench spends on a delivery, beside other
// clients that do the same work on the same broker, in turns.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"dlxbench/internal/broker"
)

func main() {
	repeats := flag.Int("repeats", 5, "runs of each client on each load")
	duration := flag.Duration("duration", 8*time.Second, "length of a run")
	only := flag.String("loads", "", "a regular expression that picks loads by name")
	who := flag.String("clients", "", "a regular expression that picks clients by name")
	table := flag.String("table", "peers", "what to measure: peers, accuracy or wide")
	naiveURL := flag.String("naive", "", "be the naive client against this URL, on the one load picked")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := bench(ctx, *table, *only, *who, *naiveURL, *repeats, *duration)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// stage is what every client is run with.
type stage struct {
	url, folder, dlxbench string
	duration              time.Duration
}

func bench(ctx context.Context, table, only, who, naiveURL string, repeats int, duration time.Duration) error {
	picks, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	named, err := regexp.Compile(who)
	if err != nil {
		return err
	}
	var picked []load
	for _, l := range loads {
		if picks.MatchString(l.name) {
			picked = append(picked, l)
		}
	}
	if len(picked) == 0 && table == "peers" {
		return fmt.Errorf("no load matches %q", only)
	}
	if naiveURL != "" {
		return naiveLoop(naiveURL, picked[0], duration)
	}

	folder, err := os.MkdirTemp("", "bench-dlxbench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // a temporary folder
	s := stage{folder: folder, dlxbench: filepath.Join(folder, "dlxbench"), duration: duration}
	build := exec.CommandContext(ctx, "go", "build", "-o", s.dlxbench, "dlxbench")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building: %w\n%s", err, out)
	}
	cluster, err := broker.Start(ctx, broker.Options{})
	if err != nil {
		return err
	}
	defer cluster.Stop() //nolint:errcheck // the next start removes what is left
	s.url = cluster.URLs()[0]

	switch table {
	case "accuracy":
		return printAccuracy(ctx, s, repeats)
	case "wide":
		return printWide(ctx, s, picks)
	}
	var rows []*row
	for _, l := range picked {
		first := len(rows)
		for _, c := range clients {
			if c.plays(l) && named.MatchString(c.name) {
				rows = append(rows, &row{load: l, client: c})
			}
		}
		for repeat := range repeats {
			for _, r := range rows[first:] {
				fmt.Fprintf(os.Stderr, "%s: %s, %d of %d\n", l.name, r.client.name, repeat+1, repeats)
				m, err := measure(ctx, s, l, r.client)
				if err != nil {
					return fmt.Errorf("%s on %s: %w", r.client.name, l.name, err)
				}
				r.runs = append(r.runs, m)
			}
		}
	}
	return printTable(os.Stdout, rows)
}
