package broker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// scriptedInstaller puts a micromamba on PATH that logs its arguments, lays
// out a prefix, and then runs the given lines. It returns the log's path.
func scriptedInstaller(t *testing.T, lines string) string {
	dir := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", dir)
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	script := `#!/bin/sh
mkdir -p "$5/lib/rabbitmq/sbin" && touch "$5/lib/rabbitmq/sbin/rabbitmq-server"
shift 5; echo "$@" >> "$XDG_CACHE_HOME/calls"
` + lines
	must(t, os.WriteFile(filepath.Join(dir, "micromamba"), []byte(script), 0o700))
	return filepath.Join(dir, "calls")
}

func TestConcurrentStartsInstallOnceOverAnInterruptedInstall(t *testing.T) {
	calls := scriptedInstaller(t, "sleep 0.2")
	scripts := condaScripts(filepath.Join(filepath.Dir(calls), "dlxbench", "rabbitmq-3.13.7"))
	must(t, os.MkdirAll(scripts, 0o700))
	for _, name := range []string{"rabbitmq-server", "half-written"} {
		must(t, os.WriteFile(filepath.Join(scripts, name), nil, 0o600))
	}
	var starts sync.WaitGroup
	for range 3 {
		starts.Go(func() {
			if rel, err := findRelease(t.Context(), Options{Version: "3.13.7"}); err != nil || rel.scripts != scripts {
				t.Errorf("findRelease = %v, %v", rel, err)
			}
		})
	}
	starts.Wait()
	_, err := install(t.Context(), "3.13.7", func(string) { t.Error("announced an install of a cached version") })
	must(t, err)
	if got, _ := os.ReadFile(calls); string(got) != "--override-channels --channel conda-forge rabbitmq-server=3.13.7\n" {
		t.Errorf("installer calls: %q", got)
	}
	if exists(filepath.Join(scripts, "half-written")) {
		t.Error("the interrupted install was kept")
	}
}

func TestCancelledInstallLeavesNoPrefix(t *testing.T) {
	calls := scriptedInstaller(t, "sleep 600")
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	announced := ""
	_, err := install(ctx, "3.13.7", func(version string) { announced = version })
	if !errors.Is(err, context.DeadlineExceeded) || announced != "3.13.7" {
		t.Errorf("error %v, announced %q", err, announced)
	}
	if exists(filepath.Join(filepath.Dir(calls), "dlxbench", "rabbitmq-3.13.7")) {
		t.Error("the half-made prefix was kept")
	}
}

func TestUnavailableVersionSaysWhy(t *testing.T) {
	skipIfShort(t)
	for _, test := range []struct {
		name, version string
		noInstaller   bool
		want          []string
	}{
		{"not a version", "../4.2", false, []string{`"../4.2" is not a RabbitMQ version`}},
		{"installer fails", "9.9.9", false, []string{"install RabbitMQ 9.9.9", "no such package"}},
		{"no installer", "4.2.5", true, []string{"conda-forge", "apt-get install", "brew install", "docker run", "--url"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			scriptedInstaller(t, "echo no such package >&2; exit 1")
			if test.noInstaller {
				t.Setenv("PATH", t.TempDir())
			}
			_, err := Start(t.Context(), Options{Version: test.version})
			for _, want := range test.want {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("error = %v, want it to contain %q", err, want)
				}
			}
		})
	}
}

func TestInstalledServerIsTheScriptAndNeverAWrapper(t *testing.T) {
	scripts, linked, wrapped := t.TempDir(), t.TempDir(), t.TempDir()
	for _, file := range []string{scripts + "/rabbitmq-server", scripts + "/rabbitmq-env", wrapped + "/rabbitmq-server"} {
		must(t, os.WriteFile(file, nil, 0o700))
	}
	must(t, os.Symlink(scripts+"/rabbitmq-server", linked+"/rabbitmq-server"))

	t.Setenv("PATH", linked)
	if rel, _ := installedRelease(); rel.scripts != scripts {
		t.Errorf("through a link: %q, want %q", rel.scripts, scripts)
	}
	t.Setenv("PATH", wrapped)
	if rel, _ := installedRelease(); rel.scripts == wrapped {
		t.Error("chose the wrapper")
	}
}
