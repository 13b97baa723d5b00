package cli

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"dlxbench/report/page"
	"dlxbench/result"
)

// record keeps result.json and report.html up to date as runs end.
type record struct {
	path  string
	turns []turn // in the order of play

	mu      sync.Mutex
	result  *result.Result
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

// newRecord lists every turn as not played, until add is given its run.
func newRecord(path string, outcome *result.Result, turns []turn) *record {
	for _, t := range turns {
		outcome.NotPlayed = append(outcome.NotPlayed, t.label)
	}
	return &record{path: path, turns: turns, result: outcome}
}

func (r *record) count() (played, total int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.result.Runs), len(r.turns)
}

// add judges a run and rewrites the file with it.
func (r *record) add(run *result.Run) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.turns[len(r.result.Runs)].stamp(run)
	result.Judge(run)
	r.result.Runs, r.playing = append(r.result.Runs, run), nil
	r.result.NotPlayed = r.result.NotPlayed[1:]
	err := store(r.path, r.result)
	if r.saved = err == nil; err != nil {
		return fmt.Errorf("writing %s: %w", r.path, err)
	}
	return nil
}

// store writes a result, and its report beside it.
func store(path string, r *result.Result) error {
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
	r.turns[len(r.result.Runs)].stamp(&run)
	result.Judge(&run)
	final := *r.result
	final.Runs, final.NotPlayed = append(slices.Clone(final.Runs), &run), final.NotPlayed[1:]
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
