package runner

import (
	"context"

	"dlxbench/internal/retry"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// Copy names one message of the ledger.
type Copy struct {
	Publisher string
	Number    int64
	Queue     string // the first that it entered; "" if none
}

// RunWithFates is Run, with the fate of each message.
func RunWithFates(ctx context.Context, plan *scenarios.Plan, options Options) (*result.Run, map[Copy]string, error) {
	r, err := newRun(plan, options)
	if err != nil {
		return nil, nil, err
	}
	outcome, err := r.execute(ctx)
	fates := map[Copy]string{}
	if r.Observer == nil {
		return nil, nil, err
	}
	for id, e := range r.Ledger.All() {
		s := r.Sources[id.Group()]
		message := Copy{Publisher: s.Name, Number: id.Number()}
		if len(s.Flow.To) > 0 {
			message.Queue = s.Flow.To[id.Copy()]
		}
		fates[message] = r.Fate(e).String()
	}
	return outcome, fates, err
}

// Fails tells whether an attempt on a message fails.
func Fails(seed int64, message Copy, fail *scenarios.Fail, attempt int64) bool {
	return retry.SeedOf(seed, message.Publisher).Draws(message.Number).Fails(fail, attempt)
}
