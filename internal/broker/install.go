package broker

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// A conda prefix cannot be built elsewhere and renamed, as its files hold its
// path. This file is written last, and tells a whole one from an interrupted one.
const installedMark = ".dlxbench-installed"

const installTimeout = 15 * time.Minute

const waysToGetABroker = `Put one of them on PATH, or install RabbitMQ (used when no version is asked for):
  conda-forge:     conda install -c conda-forge rabbitmq-server
  Debian, Ubuntu:  sudo apt-get install rabbitmq-server
  macOS:           brew install rabbitmq
Or run one with Docker or Compose, and pass --url amqp://127.0.0.1:5672/
  docker run --rm -p 127.0.0.1:5672:5672 rabbitmq:4`

// install returns the conda prefix of a version in the user's cache, creating it if need be.
func install(ctx context.Context, version string, installing func(string)) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a cache folder for RabbitMQ: %w", err)
	}
	prefix := filepath.Join(cache, "dlxbench", "rabbitmq-"+version)
	if isInstalled(prefix) {
		return prefix, nil
	}
	installer, ok := findInstaller()
	if !ok {
		return "", fmt.Errorf("found no RabbitMQ %s, and no micromamba, mamba or conda to install it with.\n%s", version, waysToGetABroker)
	}
	if installing != nil {
		installing(version)
	}
	if err := createPrefix(ctx, installer, prefix, version); err != nil {
		return "", fmt.Errorf("install RabbitMQ %s from conda-forge with %s: %w", version, filepath.Base(installer), err)
	}
	return prefix, nil
}

func isInstalled(prefix string) bool {
	return exists(filepath.Join(prefix, installedMark)) && exists(filepath.Join(condaScripts(prefix), "rabbitmq-server"))
}

func findInstaller() (string, bool) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, true
		}
	}
	return "", false
}

func createPrefix(ctx context.Context, installer, prefix, version string) error {
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	if err := os.MkdirAll(filepath.Dir(prefix), 0o700); err != nil {
		return err
	}
	// One lock for all versions, since they share the installer's package cache.
	lock := flock.New(filepath.Join(filepath.Dir(prefix), "install.lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if isInstalled(prefix) {
		return nil
	}
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	cmd := exec.Command(installer, "create", "--yes", "--quiet", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", "rabbitmq-server="+version)
	if err := runProcess(ctx, cmd); err != nil {
		_ = os.RemoveAll(prefix) // unmarked, so the next install removes what stays
		return err
	}
	return os.WriteFile(filepath.Join(prefix, installedMark), nil, 0o600)
}
