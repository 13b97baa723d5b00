package runner

import (
	"fmt"
	"slices"
	"sync"

	"dlxbench/runner/internal/await"
)

// failures are the reasons for which clients and faults stopped a run. Each is kept, since a later one may be an undo that failed.
type failures struct {
	added chan struct{} // signalled with each
	mu    sync.Mutex
	list  []error
}

func (f *failures) add(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.ContainsFunc(f.list, func(known error) bool { return known.Error() == err.Error() }) {
		f.list = append(f.list, err)
	}
	await.Signal(f.added)
}

func (f *failures) all() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return together(f.list...)
}

// together makes one line of the errors that are not nil.
func together(errs ...error) (all error) {
	for _, err := range errs {
		if all == nil {
			all = err
		} else if err != nil {
			all = fmt.Errorf("%w; %w", all, err)
		}
	}
	return all
}
