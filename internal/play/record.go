package play

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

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

	mu        sync.Mutex
	begun     int
	playing   map[int]underWay // by the order in which they began
	nextStore time.Time
}

// underWay is a turn with its totals so far.
type underWay struct {
	Turn
	totals *result.Run
}

// begin returns how many turns began before this one.
func (r *Record) begin() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.begun++
	return r.begun - 1
}

func (r *Record) observe(number int, t Turn, progress result.Progress) {
	if progress.Run == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.playing == nil {
		r.playing = map[int]underWay{}
	}
	r.playing[number] = underWay{t, progress.Run}
}

func (r *Record) forget(number int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.playing, number)
}

// finish judges the run of a turn, and gives it its place in the result. In a tuning that is
// the candidate's place among the others, whenever it ended and however often it was played.
func (r *Record) finish(outcome *result.Result, number int, t Turn, run *result.Run) {
	h := t.Heading
	run.Sweep, run.Set, run.Repeat, run.TimeScale, run.SideBySide = h.Sweep, h.Set, h.Repeat, h.TimeScale, h.SideBySide
	if run.Scaled = t.Plan.Scaled; run.SideBySide { // the process cannot tell what each of its runs cost
		run.Harness.CPUPerDelivery, run.Harness.MaxRSS = nil, nil
	}
	judge.Run(run)
	delete(r.playing, number)
	if i := slices.Index(outcome.NotPlayed, t.Label); i >= 0 {
		outcome.NotPlayed = slices.Concat(outcome.NotPlayed[:i], outcome.NotPlayed[i+1:])
	}
	outcome.Runs = append(slices.Clip(outcome.Runs), run)
	if outcome.Tune != nil {
		outcome.Runs = outcome.Tune.Arrange(outcome.Runs)
	}
}

// storeShare is the most of a command's time that goes on rewriting its files, which grow with each run.
const storeShare = 0.05

// Change edits the result. It rewrites the files unless that was done just now, so Save must follow the last one.
func (r *Record) Change(edit func(*result.Result)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if edit(r.Result); time.Now().Before(r.nextStore) {
		r.Saved = false
		return nil
	}
	return r.save()
}

// Save writes what the files still lack.
func (r *Record) Save() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Saved {
		return nil
	}
	return r.save()
}

func (r *Record) save() error {
	began := time.Now()
	err := store(r.Path, r.Result)
	r.Saved, r.nextStore = err == nil, began.Add(time.Duration(float64(time.Since(began))/storeShare))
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

// Abandon stores the totals of the runs under way, for a process that is about to leave.
// With no census, every message that was not processed is unknown.
func (r *Record) Abandon() (stored bool, err error) {
	r.mu.Lock() // never released: the file must not change again
	if len(r.playing) == 0 && (r.Saved || len(r.Result.Runs) == 0) {
		return false, nil
	}
	final := *r.Result
	for _, number := range slices.Sorted(maps.Keys(r.playing)) {
		run := *r.playing[number].totals
		run.Complete, run.Stopped = false, "interrupted twice, before the census"
		run.Messages.Unknown = run.Messages.Published - run.Messages.Processed
		r.finish(&final, number, r.playing[number].Turn, &run)
	}
	err = store(r.Path, &final)
	return err == nil, err
}
