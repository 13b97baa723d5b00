package broker

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// DefaultVersion is installed when the machine has no RabbitMQ.
const DefaultVersion = "4.2.5"

// The Debian and RPM packages keep the real scripts here. What they put on
// PATH is a wrapper that switches to the rabbitmq user.
const packagedServer = "/usr/lib/rabbitmq/bin/rabbitmq-server"

var versionNumber = regexp.MustCompile(`^\d{1,3}\.\d{1,3}(\.\d{1,3})?$`)

// CheckVersion refuses text that is not shaped like a RabbitMQ release number.
func CheckVersion(version string) error {
	if !versionNumber.MatchString(version) {
		return fmt.Errorf("%q is not a RabbitMQ version; write one such as %s", version, DefaultVersion)
	}
	return nil
}

// release is a RabbitMQ on this machine.
type release struct {
	scripts    string // the folder of rabbitmq-server and rabbitmqctl
	searchPath string // a PATH that has its Erlang
}

func findRelease(ctx context.Context, opts Options) (release, error) {
	version := opts.Version
	if version == "" {
		if rel, ok := installedRelease(); ok {
			return rel, nil
		}
		version = DefaultVersion
	}
	if err := CheckVersion(version); err != nil {
		return release{}, err
	}
	prefix, err := install(ctx, version, opts.Installing)
	if err != nil {
		return release{}, err
	}
	return releaseAt(condaScripts(prefix)), nil
}

func installedRelease() (release, bool) {
	for _, name := range []string{"rabbitmq-server", packagedServer} {
		server, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		// The real script sits beside rabbitmq-env, which it reads; a wrapper does not.
		server, err = filepath.EvalSymlinks(server)
		if scripts := filepath.Dir(server); err == nil && exists(filepath.Join(scripts, "rabbitmq-env")) {
			return releaseAt(scripts), true
		}
	}
	return release{}, false
}

func releaseAt(scripts string) release {
	rel := release{scripts: scripts, searchPath: os.Getenv("PATH")}
	// A conda prefix brings its own Erlang.
	if prefix := filepath.Join(scripts, "..", "..", ".."); condaScripts(prefix) == scripts {
		rel.searchPath = filepath.Join(prefix, "bin") + string(os.PathListSeparator) + rel.searchPath
	}
	return rel
}

func (r release) erlangProgram(name string) (string, error) {
	for _, dir := range filepath.SplitList(r.searchPath) {
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(program) {
			return program, nil
		}
	}
	return "", fmt.Errorf("%s was not found; add Erlang's bin folder to PATH, or pass --url", name)
}

// erlCall is not always linked onto PATH, but Erlang keeps it beside the real erl.
func (r release) erlCall() (string, error) {
	erl, err := r.erlangProgram("erl")
	if err != nil {
		return "", err
	}
	if erl, err = filepath.EvalSymlinks(erl); err != nil {
		return "", err
	}
	return exec.LookPath(filepath.Join(filepath.Dir(erl), "erl_call"))
}

func condaScripts(prefix string) string { return filepath.Join(prefix, "lib", "rabbitmq", "sbin") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
