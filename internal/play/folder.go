package play

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"
)

var errFolderTaken = errors.New("holds another run's result")

// Folder is where one command's output goes, claimed so that no other run writes there.
type Folder struct {
	path     string
	created  []string // the folders made for it, innermost first
	lock     *flock.Flock
	released sync.Once
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_]+`)

// Claim claims out, or if that is empty a new folder under results/.
func Claim(out, scenario string, now time.Time) (*Folder, error) {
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

func claim(path string) (*Folder, error) {
	f := &Folder{path: path, lock: flock.New(filepath.Join(path, ".dlxbench.lock"))}
	for dir := filepath.Clean(path); missing(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		f.created = append(f.created, dir)
	}
	made := os.MkdirAll(path, 0o755)
	locked, err := f.lock.TryLock() // creating the lock file proves that the folder is writable
	if err = cmp.Or(made, err); err != nil {
		f.Release()
		return nil, fmt.Errorf("cannot write results to %s (%w); choose another folder with --out", path, err)
	}
	if _, err := os.Lstat(f.ResultPath()); err == nil || !locked {
		f.Release()
		return nil, fmt.Errorf("%s %w; choose another folder with --out", path, errFolderTaken)
	}
	return f, nil
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// ResultPath is where the result goes.
func (f *Folder) ResultPath() string { return filepath.Join(f.path, "result.json") }

// Release gives up the claim, and removes the folders made for it if nothing was written.
func (f *Folder) Release() {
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

// ReportBeside is where the page of a stored result goes.
func ReportBeside(resultPath string) string {
	return filepath.Join(filepath.Dir(resultPath), "report.html")
}

// WriteFile replaces a file in one step, once all of it is rendered.
func WriteFile(path string, render func(io.Writer) error) error {
	var content bytes.Buffer
	if err := render(&content); err != nil {
		return err
	}
	return maybe.WriteFile(path, content.Bytes(), 0o644)
}
