package play

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"dlxbench/internal/judge"
	"dlxbench/internal/rank"
	"dlxbench/report/page"
	"dlxbench/result"
)

// Record keeps result.json and report.html up to date as runs end.
type Record struct {
	Path   string
	Result *result.Result // its NotPlayed labels the turns to come, if they are known
	Saved  bool           // whether the file holds all of Result

	mu      sync.Mutex
	turn    Turn        // being played
	playing *result.Run // the totals so far of the run under way
}

func (r *Record) observe(progress result.Progress) {
	if progress.Run != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.playing = progress.Run
	}
}

// begin notes the turn that is about to be played, and returns how many were before it.
func (r *Record) begin(t Turn) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.turn = t
	return len(r.Result.Runs)
}

// finish judges the run of the current turn, and gives it its place in the result.
func (r *Record) finish(outcome *result.Result, run *result.Run) {
	run.Sweep, run.Repeat, run.TimeScale = r.turn.Heading.Sweep, r.turn.Heading.Repeat, r.turn.Heading.TimeScale
	judge.Run(run)
	outcome.Runs, r.playing = append(slices.Clip(outcome.Runs), run), nil
	outcome.NotPlayed = outcome.NotPlayed[min(1, len(outcome.NotPlayed)):]
}

// Change edits the result, and rewrites the files.
func (r *Record) Change(edit func(*result.Result)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	edit(r.Result)
	err := store(r.Path, r.Result)
	r.Saved = err == nil
	return err
}

// store ranks the variants of a result and writes it, with its report beside it.
func store(path string, r *result.Result) error {
	r.Ranking = rank.Variants(r)
	err := result.Write(path, r)
	if err == nil {
		err = WriteFile(ReportBeside(path), func(w io.Writer) error { return page.Write(w, r) })
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// Abandon stores the totals of the run under way, for a process that is about to leave.
// With no census, every message that was not processed is unknown.
func (r *Record) Abandon() (stored bool, err error) {
	r.mu.Lock() // never released: the file must not change again
	if r.playing == nil {
		return false, nil
	}
	run := *r.playing
	run.Complete, run.Stopped = false, "interrupted twice, before the census"
	run.Messages.Unknown = run.Messages.Published - run.Messages.Processed
	final := *r.Result
	r.finish(&final, &run)
	err = store(r.Path, &final)
	return err == nil, err
}
