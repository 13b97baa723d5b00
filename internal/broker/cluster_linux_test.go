package broker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// testOptions lets one command run these tests against another release.
func testOptions() Options { return Options{Version: os.Getenv("DLXBENCH_TEST_BROKER_VERSION")} }

// TestMain doubles as a program that owns a frozen broker until it is killed.
func TestMain(m *testing.M) {
	if os.Getenv("DLXBENCH_TEST_OWNER") == "" {
		os.Exit(m.Run())
	}
	c, err := Start(context.Background(), testOptions())
	if err != nil {
		panic(err)
	}
	if err := c.Freeze(1); err != nil {
		panic(err)
	}
	fmt.Println(c.folder.path)
	_, _ = os.Stdin.Read(make([]byte, 1))
	if err := c.Stop(); err != nil {
		panic(err)
	}
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a broker")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func privateTemp(t *testing.T) string {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	return temp
}

// processesUnder finds the live processes whose HOME is in temp.
func processesUnder(temp string) []int {
	var pids []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if environment, _ := environmentOf(pid); strings.Contains(string(environment), "HOME="+temp+"/") {
			pids = append(pids, pid)
		}
	}
	return pids
}

func awaitNoProcesses(t *testing.T, temp string) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); len(processesUnder(temp)) > 0; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("processes left: %v", processesUnder(temp))
		}
	}
}

func wantNothingLeft(t *testing.T, temp string) {
	t.Helper()
	awaitNoProcesses(t, temp)
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("files left: %v, %v", left, err)
	}
}

// listeningHosts gives the local address of each listening socket, in the kernel's hex.
func listeningHosts(pids []int) []string {
	var sockets, hosts []string
	for _, pid := range pids {
		fds, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		for _, fd := range fds {
			target, _ := os.Readlink(fd)
			sockets = append(sockets, target)
		}
	}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table)
		for line := range strings.Lines(string(text)) {
			if f := strings.Fields(line); f[3] == "0A" && slices.Contains(sockets, "socket:["+f[9]+"]") {
				host, _, _ := strings.Cut(f[1], ":")
				hosts = append(hosts, host)
			}
		}
	}
	return hosts
}

// takePort holds a port and hangs up on callers.
func takePort(t *testing.T) int {
	listener, err := net.Listen("tcp", address(0))
	must(t, err)
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	})
	t.Cleanup(func() { listener.Close(); accepting.Wait() })
	return listener.Addr().(*net.TCPAddr).Port
}

func TestBrokerLifetime(t *testing.T) {
	skipIfShort(t)
	rel, err := findRelease(t.Context(), testOptions())
	must(t, err)
	temp := privateTemp(t)
	t.Setenv("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "+no-such-flag")
	t.Setenv("RABBITMQ_DEFAULT_USER", "someone")

	taken, attempts := takePort(t), 0
	c, err := boot(t.Context(), rel, Options{}, func() (ports, error) {
		listen, err := freePorts(1)
		if contested := []*int{&listen.epmd, &listen.nodes[0].distribution, &listen.nodes[0].amqp}; attempts < len(contested) {
			*contested[attempts] = taken
		}
		attempts++
		return listen, err
	})
	must(t, err)
	defer func() { must(t, c.Stop()) }()

	t.Run("each lost port is retried", func(t *testing.T) {
		if attempts != 4 {
			t.Errorf("attempts = %d, want 4", attempts)
		}
	})
	t.Run("another start leaves it alone", func(t *testing.T) {
		RemoveAbandoned()
		if !exists(c.folder.path) || c.nodes[0].state().exited() {
			t.Error("a live broker was removed")
		}
	})
	t.Run("its URL and Ctl reach the same broker", func(t *testing.T) {
		if url := c.URLs()[0]; c.Nodes() != 1 || !strings.HasPrefix(url, "amqp://127.0.0.1:") {
			t.Fatalf("%d nodes at %s", c.Nodes(), url)
		}
		conn, err := amqp.Dial(c.URLs()[0])
		must(t, err)
		defer conn.Close()
		ch, err := conn.Channel()
		must(t, err)
		_, err = ch.QueueDeclare("orders", true, false, false, false, amqp.Table{"x-queue-type": "quorum"})
		must(t, err)
		if out, err := c.Ctl(t.Context(), "list_queues", "--silent", "name"); out != "orders\n" || err != nil {
			t.Errorf("list_queues = %q, %v", out, err)
		}
		if _, err := c.Ctl(t.Context(), "delete_vhost", "absent"); err == nil || !strings.Contains(err.Error(), "absent") {
			t.Errorf("delete_vhost: %v", err)
		}
	})
	t.Run("it listens on loopback only", func(t *testing.T) {
		const v4, v6 = "0100007F", "00000000000000000000000001000000"
		hosts := slices.DeleteFunc(listeningHosts(processesUnder(temp)), func(h string) bool { return h == v6 })
		if !slices.Equal(hosts, []string{v4, v4, v4}) {
			t.Errorf("listening on %v", hosts)
		}
	})
	t.Run("it is outside our process group", func(t *testing.T) {
		for _, pid := range processesUnder(temp) {
			if group, _ := syscall.Getpgid(pid); group == syscall.Getpgrp() {
				t.Errorf("Ctrl-C would reach process %d", pid)
			}
		}
	})
	t.Run("concurrent stops end a running Ctl and leave nothing", func(t *testing.T) {
		var calls sync.WaitGroup
		calls.Go(func() {
			if _, err := c.Ctl(t.Context(), "eval", "timer:sleep(infinity)."); err == nil {
				t.Error("Ctl succeeded on a stopped broker")
			}
		})
		time.Sleep(100 * time.Millisecond)
		for range 2 {
			calls.Go(func() {
				if err := c.Stop(); err != nil || exists(c.folder.path) {
					t.Errorf("Stop returned before the folder was gone: %v", err)
				}
			})
		}
		calls.Wait()
		wantNothingLeft(t, temp)
	})
}

func TestKilledOwnerLeavesOnlyAFolderForTheNextStart(t *testing.T) {
	skipIfShort(t)
	temp := privateTemp(t)
	owner := exec.Command(os.Args[0])
	owner.Env = append(os.Environ(), "DLXBENCH_TEST_OWNER=1")
	owner.Stderr = os.Stderr
	_, err := owner.StdinPipe()
	must(t, err)
	stdout, err := owner.StdoutPipe()
	must(t, err)
	must(t, owner.Start())
	path, err := bufio.NewReader(stdout).ReadString('\n')
	running := processesUnder(temp)
	_ = owner.Process.Kill()
	_ = owner.Wait()
	must(t, err)
	if len(running) < 2 || !exists(strings.TrimSpace(path)) {
		t.Fatalf("processes %v in %q, want epmd and a node", running, path)
	}
	awaitNoProcesses(t, temp)

	// The next start is itself interrupted in mid-boot.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts := testOptions()
	opts.Booting = func() { time.AfterFunc(200*time.Millisecond, cancel) }
	if _, err := Start(ctx, opts); !errors.Is(err, context.Canceled) {
		t.Errorf("Start = %v, want it cancelled", err)
	}
	wantNothingLeft(t, temp)
}

func TestAbandonedProcessesAreKilledButStrangersAreNot(t *testing.T) {
	skipIfShort(t)
	temp := privateTemp(t)
	f, err := newFolder()
	must(t, err)
	usersFolder := filepath.Join(temp, folderPrefix+"notes")
	must(t, os.Mkdir(usersFolder, 0o700))
	recorded := func(environment string) *exec.Cmd {
		cmd := exec.Command("sh", "-c", "echo; read -r line")
		cmd.Env = []string{environment}
		_, err := cmd.StdinPipe()
		must(t, err)
		stdout, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = stdout.Read(make([]byte, 1))
		must(t, err)
		must(t, f.record(cmd.Process.Pid))
		return cmd
	}
	ours, stranger := recorded(f.mark()), recorded(f.mark()+"X")
	must(t, f.lock.Unlock())

	RemoveAbandoned()

	for cmd, want := range map[*exec.Cmd]string{ours: "signal: killed", stranger: "signal: terminated"} {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err == nil || err.Error() != want {
			t.Errorf("process with %v ended with %v, want %s", cmd.Env, err, want)
		}
	}
	if exists(f.path) || !exists(usersFolder) {
		t.Errorf("abandoned folder exists: %v; user's folder exists: %v", exists(f.path), exists(usersFolder))
	}
}

func TestBootFailureGivesTheCauseFromTheLog(t *testing.T) {
	skipIfShort(t)
	rel, err := findRelease(t.Context(), testOptions())
	must(t, err)
	temp := privateTemp(t)
	_, err = boot(t.Context(), rel, Options{}, func() (ports, error) {
		listen, err := freePorts(1)
		listen.nodes[0].amqp = 70000
		return listen, err
	})
	if err == nil || !strings.Contains(err.Error(), "70000") || strings.Contains(err.Error(), "\n") {
		t.Errorf("error = %v, want one line from the log", err)
	}
	t.Log(err)
	wantNothingLeft(t, temp)
}
