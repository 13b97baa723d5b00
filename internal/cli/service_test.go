//go:build unix

package cli

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
)

func TestAServicesRunLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	// Its own broker, since any other test would change the definitions.
	cluster := brokertest.Own(t, broker.Options{Management: true})
	const password = "hunter2-of-the-broker"
	for _, args := range [][]string{{"add_user", "admin", password}, {"set_user_tags", "admin", "administrator"}, {"set_permissions", "admin", ".*", ".*", ".*"}} {
		_, err := cluster.Ctl(t.Context(), args...)
		noError(t, err)
	}
	addBystander(t, cluster.URLs()[0])
	address, err := url.Parse(cluster.URLs()[0])
	noError(t, err)
	address.User = url.UserPassword("admin", password)
	example := filepath.Join(t.TempDir(), "example-service")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", example, "../../examples/go").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}

	testscript.Run(t, testscript.Params{
		Dir: "testdata/service",
		Setup: func(env *testscript.Env) error {
			// No variable holds the URL, since the service inherits them all.
			env.Vars = append(env.Vars, "ADDRESS="+address.Host, "MANAGEMENT="+cluster.ManagementURLs()[0], "HOME="+env.WorkDir, "XDG_CACHE_HOME="+env.WorkDir+"/cache")
			return os.Symlink(example, filepath.Join(env.WorkDir, "example"))
		},
		Cmds: withCommands(map[string]scriptCommand{
			// definitions prints the broker's export.
			"definitions": func(ts *testscript.TestScript, _ bool, _ []string) {
				request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, cluster.ManagementURLs()[0]+"/api/definitions", nil)
				ts.Check(err)
				request.SetBasicAuth("admin", password)
				response, err := http.DefaultClient.Do(request)
				ts.Check(err)
				defer response.Body.Close()
				_, err = io.Copy(ts.Stdout(), response.Body)
				ts.Check(err)
			},
			"no-service": noService,
			"no-secrets": func(ts *testscript.TestScript, _ bool, args []string) {
				noSecrets(ts, args[0], password, strings.TrimSpace(ts.ReadFile("password")))
			},
		}),
	})
}

// no-service waits until no process is left of a program in the script's folder.
func noService(ts *testscript.TestScript, _ bool, _ []string) {
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		processes, err := exec.CommandContext(context.Background(), "ps", "-A", "-ww", "-o", "args").Output()
		ts.Check(err)
		if !strings.Contains(string(processes), ts.MkAbs("example")) {
			return
		}
		if time.Now().After(deadline) {
			ts.Fatalf("the service is still running")
		}
	}
}

// noSecrets searches each file of a folder.
func noSecrets(ts *testscript.TestScript, dir string, secrets ...string) {
	ts.Check(filepath.WalkDir(ts.MkAbs(dir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		for _, secret := range secrets {
			if strings.Contains(ts.ReadFile(path), secret) {
				return fmt.Errorf("%s has the password %q", path, secret)
			}
		}
		return nil
	}))
}
