package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

var errFolderTaken = errors.New("holds another run's result")

// folder is where one command's output goes, claimed so that no other run writes there.
type folder struct {
	path     string
	created  []string // the folders made for it, innermost first
	lock     *flock.Flock
	released sync.Once
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_]+`)

// claimOutput claims out, or if that is empty a new folder under results/.
func claimOutput(out, scenario string, now time.Time) (*folder, error) {
	if out != "" {
		return claim(out)
	}
	name := fmt.Sprintf("%.40s-%s", unsafeInName.ReplaceAllString(scenario, "-"), now.Format("20060102-150405"))
	base := filepath.Join("results", name)
	f, err := claim(base)
	for n := 2; errors.Is(err, errFolderTaken); n++ {
		f, err = claim(fmt.Sprintf("%s-%d", base, n))
	}
	return f, err
}

func claim(path string) (*folder, error) {
	f := &folder{path: path, lock: flock.New(filepath.Join(path, ".dlxbench.lock"))}
	for dir := filepath.Clean(path); missing(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		f.created = append(f.created, dir)
	}
	made := os.MkdirAll(path, 0o755)
	locked, err := f.lock.TryLock() // creating the lock file proves that the folder is writable
	if err = cmp.Or(made, err); err != nil {
		f.release()
		return nil, fmt.Errorf("cannot write results to %s (%w); choose another folder with --out", path, err)
	}
	if _, err := os.Lstat(f.resultPath()); err == nil || !locked {
		f.release()
		return nil, fmt.Errorf("%s %w; choose another folder with --out", path, errFolderTaken)
	}
	return f, nil
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (f *folder) resultPath() string { return filepath.Join(f.path, "result.json") }

// release gives up the claim, and removes the folders made for it if nothing was written.
func (f *folder) release() {
	f.released.Do(func() {
		if f.lock.Locked() {
			_ = f.lock.Unlock()
			_ = os.Remove(f.lock.Path())
		}
		for _, dir := range f.created {
			_ = os.Remove(dir) // fails, as it should, unless the folder is empty
		}
	})
}
