package namespace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"

	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/management"
)

// Journal is a folder in which each run lists its objects before it declares them, since
// AMQP cannot list queues. A run holds the lock on its entry for as long as its process lives.
type Journal string

// Entry is one run in a journal.
type Entry struct {
	RunID   string    `json:"run_id"`
	Started time.Time `json:"started"`
	Brokers []string  `json:"brokers"` // each node's address and vhost
	Objects
	VHost string `json:"vhost,omitempty"` // the run's own, which goes with all that is in it

	path string
	lock *flock.Flock
}

func (j Journal) entry(runID string) *Entry {
	base := filepath.Join(string(j), runID)
	return &Entry{RunID: runID, path: base + ".json", lock: flock.New(base + ".lock")}
}

// Record returns nil for the empty journal, which keeps nothing.
func (j Journal) Record(runID string, endpoints []link.Endpoint, objects Objects) (*Entry, error) {
	return j.record(runID, endpoints, objects, "")
}

func (j Journal) record(runID string, endpoints []link.Endpoint, objects Objects, vhost string) (*Entry, error) {
	if j == "" {
		return nil, nil
	}
	e := j.entry(runID)
	e.Started, e.Objects, e.VHost = time.Now().UTC().Truncate(time.Second), objects, vhost
	for _, endpoint := range endpoints {
		e.Brokers = append(e.Brokers, endpoint.Place)
	}
	data, err := json.Marshal(e)
	if err = errors.Join(err, os.MkdirAll(string(j), 0o700)); err == nil {
		err = e.lock.Lock()
	}
	if err == nil {
		err = maybe.WriteFile(e.path, data, 0o600)
	}
	if err != nil {
		e.Release()
		return nil, fmt.Errorf("recording the run's queues, so that they can be found after a crash: %w", err)
	}
	return e, nil
}

// Abandoned lists the runs whose process is gone. The caller holds each until its Release.
func (j Journal) Abandoned() (entries []*Entry, err error) {
	files, err := os.ReadDir(string(j))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		runID, isEntry := strings.CutSuffix(file.Name(), ".json")
		if !isEntry {
			continue
		}
		e := j.entry(runID)
		if free, _ := e.lock.TryLock(); !free {
			continue
		}
		switch readErr := e.read(runID); {
		case errors.Is(readErr, os.ErrNotExist): // it has just ended by itself
			e.Forget()
		case readErr != nil:
			err = errors.Join(err, fmt.Errorf("%s: %w", e.path, readErr))
			e.Release()
		default:
			entries = append(entries, e)
		}
	}
	return entries, err
}

func (e *Entry) read(runID string) error {
	data, err := os.ReadFile(e.path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, e); err != nil {
		return err
	}
	if e.RunID = runID; e.VHost != "" && e.VHost != vhostOf(runID) {
		return fmt.Errorf("it lists vhost %q, which this run of dlxbench did not make; delete this file", e.VHost)
	}
	for _, name := range slices.Concat(e.Queues, e.Exchanges) {
		if !strings.HasPrefix(name, prefixOf(runID)) {
			return fmt.Errorf("it lists %q, which no run of dlxbench made; delete this file", name)
		}
	}
	return nil
}

// On picks the endpoints that lead to the run's broker and vhost.
func (e *Entry) On(endpoints []link.Endpoint) []link.Endpoint {
	return slices.DeleteFunc(slices.Clone(endpoints), func(endpoint link.Endpoint) bool { return !slices.Contains(e.Brokers, endpoint.Place) })
}

// Remove deletes the run's objects from its broker, and then the entry. Only a vhost needs api.
func (e *Entry) Remove(endpoints []link.Endpoint, api *management.Client) error {
	d := link.NewDialer(endpoints, e.RunID)
	// A wrong password is said at once, where remove would keep trying.
	l, err := d.Dial(context.Background(), "clean-up")
	if err != nil {
		return err
	}
	l.Close()
	if e.VHost != "" {
		err = removeAbandoned(api, e.RunID, endpoints)
	} else {
		err = e.Objects.Remove(d, new(atomic.Int64))
	}
	if err != nil {
		return err
	}
	e.Forget()
	return nil
}

// Release lets go of an entry and leaves it in the journal.
func (e *Entry) Release() { _ = e.lock.Unlock() }

// Forget deletes the entry. One that stays behind is harmless: cleaning it removes nothing.
func (e *Entry) Forget() {
	_ = os.Remove(e.path)
	e.Release()
	_ = os.Remove(e.lock.Path())
}
