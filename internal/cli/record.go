package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/judge"
	"dlxbench/internal/rank"
	"dlxbench/report"
	"dlxbench/report/page"
	"dlxbench/result"
)

// record keeps result.json and report.html up to date as runs end.
type record struct {
	path  string
	total int // runs to play; 0 if that is not known

	mu      sync.Mutex
	result  *result.Result
	turn    turn        // being played
	playing *result.Run // the totals so far of the run under way
	saved   bool        // whether the file holds all of result
}

func (r *record) observe(progress result.Progress) {
	if progress.Run != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.playing = progress.Run
	}
}

// begin notes the turn that is about to be played, and returns how many were before it.
func (r *record) begin(t turn) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.turn = t
	return len(r.result.Runs)
}

// add judges the run of the current turn and rewrites the files with it.
func (r *record) add(run *result.Run) error {
	return r.change(func(outcome *result.Result) { r.finish(outcome, run) })
}

func (r *record) finish(outcome *result.Result, run *result.Run) {
	r.turn.stamp(run)
	judge.Run(run)
	outcome.Runs, r.playing = append(slices.Clip(outcome.Runs), run), nil
	outcome.NotPlayed = outcome.NotPlayed[min(1, len(outcome.NotPlayed)):]
}

func (r *record) change(edit func(*result.Result)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	edit(r.result)
	err := store(r.path, r.result)
	if r.saved = err == nil; err != nil {
		return fmt.Errorf("writing %s: %w", r.path, err)
	}
	return nil
}

// conclude prints the result, and turns its verdict into an exit code unless err already gives one.
func (r *record) conclude(c *cli.Context, err error) error {
	err = cmp.Or(err, failure(printResult(c.App.Writer, r.result, c.Bool("json"))))
	if r.saved {
		r.announce()
	}
	if err == nil && r.result.Verdict() != result.Pass {
		return errNotPassed
	}
	return err
}

func printResult(w io.Writer, r *result.Result, asJSON bool) error {
	if !asJSON {
		return report.Text(w, r)
	}
	data, err := result.Encode(r)
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

// store ranks the variants of a result and writes it, with its report beside it.
func store(path string, r *result.Result) error {
	r.Ranking = rank.Variants(r)
	if err := result.Write(path, r); err != nil {
		return err
	}
	return writeFile(reportBeside(path), func(w io.Writer) error { return page.Write(w, r) })
}

// abandon stores the totals of the run under way, for a process that is about to leave.
// With no census, every message that was not processed is unknown.
func (r *record) abandon() {
	r.mu.Lock() // never released: the file must not change again
	if r.playing == nil {
		return
	}
	run := *r.playing
	run.Complete, run.Stopped = false, "interrupted twice, before the census"
	run.Messages.Unknown = run.Messages.Published - run.Messages.Processed
	final := *r.result
	r.finish(&final, &run)
	if err := store(r.path, &final); err != nil {
		say("dlxbench: writing %s: %v", r.path, err)
		return
	}
	r.announce()
}

func (r *record) announce() {
	say("result: %s", r.path)
	say("report: %s", reportBeside(r.path))
}
