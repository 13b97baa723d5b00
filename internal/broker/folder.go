package broker

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	folderPrefix = "dlxbench-broker-"
	pidSuffix    = ".pid"
)

// The random part keeps a user's own folder from ever matching.
var folderName = regexp.MustCompile(`^` + folderPrefix + `[A-Z2-7]{26,}$`)

// folder holds all that a cluster writes. Its owner keeps a lock on the
// directory itself, which the kernel drops however the owner ends.
type folder struct {
	path string
	lock *flock.Flock
}

func folderAt(path string) *folder {
	return &folder{path: path, lock: flock.New(path, flock.SetFlag(os.O_RDONLY))}
}

func newFolder() (*folder, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	for {
		f := folderAt(filepath.Join(temp, folderPrefix+rand.Text()))
		if err := os.Mkdir(f.path, 0o700); err != nil {
			return nil, err
		}
		if err = f.lock.Lock(); err == nil {
			_, err = os.Stat(f.path)
		}
		if err == nil {
			return f, nil
		}
		// Until it is locked the folder looks abandoned, and another start may remove it.
		if removeErr := f.remove(); !errors.Is(err, fs.ErrNotExist) {
			return nil, errors.Join(err, removeErr)
		}
	}
}

// writeCookie sets the secret that admits an Erlang node to the cluster.
func (f *folder) writeCookie() error {
	return os.WriteFile(filepath.Join(f.path, ".erlang.cookie"), []byte(rand.Text()), 0o400)
}

// mark is the environment entry that tells this folder's processes from
// strangers that were later given the same pid.
func (f *folder) mark() string { return "DLXBENCH_BROKER=" + filepath.Base(f.path) }

func (f *folder) record(pid int) error {
	return os.WriteFile(filepath.Join(f.path, strconv.Itoa(pid)+pidSuffix), nil, 0o600)
}

func (f *folder) owns(pid int) bool {
	environment, err := environmentOf(pid)
	return err == nil && slices.Contains(strings.Split(string(environment), "\x00"), f.mark())
}

func (f *folder) remove() error {
	return errors.Join(os.RemoveAll(f.path), f.lock.Unlock())
}

// killRecorded ends the processes that outlived both their owner and their guard.
func (f *folder) killRecorded() {
	entries, _ := os.ReadDir(f.path)
	for _, entry := range entries {
		name, recorded := strings.CutSuffix(entry.Name(), pidSuffix)
		pid, err := strconv.Atoi(name)
		if !recorded || err != nil {
			continue
		}
		// Found before the check, so that on Linux the handle pins the process checked.
		p, err := os.FindProcess(pid)
		if err != nil {
			continue
		}
		if f.owns(pid) && p.Kill() == nil {
			for deadline := time.Now().Add(2 * time.Second); f.owns(pid) && time.Now().Before(deadline); {
				time.Sleep(10 * time.Millisecond)
			}
		}
		_ = p.Release()
	}
}

// RemoveAbandoned clears away this user's brokers whose owner is dead. A
// failure must not block a new broker, and the next start tries again.
func RemoveAbandoned() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !folderName.MatchString(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err != nil || !ownedByUser(info) {
			continue
		}
		f := folderAt(filepath.Join(os.TempDir(), entry.Name()))
		if abandoned, _ := f.lock.TryLock(); abandoned {
			f.killRecorded()
			_ = f.remove()
		}
	}
}
