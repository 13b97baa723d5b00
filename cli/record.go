package cli

import (
	"fmt"
	"slices"
	"sync"

	"dlxbench/result"
)

// record keeps result.json up to date as runs end.
type record struct {
	path string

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

// expect lists a run as not played, until add is given it.
func (r *record) expect(label string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result.NotPlayed = append(r.result.NotPlayed, label)
}

// add judges a run and rewrites the file with it.
func (r *record) add(run *result.Run) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	result.Judge(run)
	r.result.Runs, r.playing = append(r.result.Runs, run), nil
	r.result.NotPlayed = r.result.NotPlayed[1:]
	err := result.Write(r.path, r.result)
	if r.saved = err == nil; err != nil {
		return fmt.Errorf("writing %s: %w", r.path, err)
	}
	return nil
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
	result.Judge(&run)
	final := *r.result
	final.Runs, final.NotPlayed = append(slices.Clone(final.Runs), &run), final.NotPlayed[1:]
	if err := result.Write(r.path, &final); err != nil {
		say("dlxbench: writing %s: %v", r.path, err)
		return
	}
	say("result: %s", r.path)
}
