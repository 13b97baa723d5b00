// Package broker starts, hurts and stops a real, throwaway RabbitMQ on free loopback
// ports, and installs one when the machine has none. It owns the broker's
// processes and folder, and leaves what is declared or published to others.
package broker

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	bootTimeout  = 90 * time.Second
	joinTimeout  = 20 * time.Second
	bootAttempts = 4
)

var errStopped = errors.New("the broker has been stopped")

// MaxNodes is the size of the largest cluster.
const MaxNodes = 7

// Options says which broker to start and whom to tell about the slow steps.
type Options struct {
	// Version is a conda-forge release such as 3.13.7. Empty means an
	// installed rabbitmq-server if there is one, else DefaultVersion.
	Version string
	// Nodes is the size of the cluster, up to MaxNodes. Zero means 1.
	Nodes int
	// Settings are further entries of the rabbit application's configuration, as Erlang terms.
	Settings []string
	// Plugins are enabled from the start.
	Plugins []string
	// Management serves the management API on each node, without its statistics.
	Management bool
	// Prometheus serves the metrics plugin on each node. Management would turn some of its figures off.
	Prometheus bool
	// Installing, if set, is called before a slow install.
	Installing func(version string)
	// Booting, if set, is called once before the nodes boot.
	Booting func()
}

// Cluster is a running throwaway broker. Its methods are safe for concurrent use.
type Cluster struct {
	options  Options
	release  release
	folder   *folder
	epmdPort int
	epmd     *process
	nodes    []*node

	// Stop ends running calls through alive, then waits for them on commands.
	alive    context.Context
	end      context.CancelFunc
	commands sync.RWMutex
	stopOnce sync.Once
	stopErr  error
}

// Start returns a broker that accepts connections. The context bounds the
// install and the boot only: the broker runs until Stop.
func Start(ctx context.Context, opts Options) (*Cluster, error) {
	if errUnsupported != nil {
		return nil, errUnsupported
	}
	if opts.Nodes < 0 || opts.Nodes > MaxNodes {
		return nil, fmt.Errorf("cannot start %d nodes; ask for 1 to %d", opts.Nodes, MaxNodes)
	}
	RemoveAbandoned()
	rel, err := findRelease(ctx, opts)
	if err != nil {
		return nil, err
	}
	if opts.Booting != nil {
		opts.Booting()
	}
	return boot(ctx, rel, opts, func() (ports, error) { return freePorts(max(opts.Nodes, 1)) })
}

// boot tries again when another program takes a port between our choosing it
// and the broker's binding it.
func boot(ctx context.Context, rel release, opts Options, pickPorts func() (ports, error)) (*Cluster, error) {
	for attempt := 1; ; attempt++ {
		listen, err := pickPorts()
		if err != nil {
			return nil, fmt.Errorf("find free loopback ports for RabbitMQ: %w", err)
		}
		dir, err := newFolder()
		if err != nil {
			return nil, fmt.Errorf("make a temporary folder for RabbitMQ: %w", err)
		}
		c := &Cluster{release: rel, options: opts, folder: dir, epmdPort: listen.epmd}
		c.alive, c.end = context.WithCancel(context.Background())
		if err = c.launch(ctx, listen); err == nil {
			return c, nil
		}
		err = errors.Join(err, c.Stop())
		if !errors.Is(err, errPortTaken) || attempt == bootAttempts {
			return nil, fmt.Errorf("RabbitMQ in %s did not start: %w", rel.scripts, err)
		}
	}
}

func (c *Cluster) launch(ctx context.Context, listen ports) error {
	ctx, cancel := withBootTimeout(ctx, len(listen.nodes))
	defer cancel()
	if err := c.folder.writeCookie(); err != nil {
		return err
	}
	// Left to itself Erlang starts epmd as a daemon, which outlives the node.
	epmd, err := c.release.erlangProgram("epmd")
	if err != nil {
		return err
	}
	// Without -d it exits in silence when its port is taken.
	if c.epmd, err = c.spawn(c.command(epmd, "-d")); err != nil {
		return err
	}
	if err := awaitReady(ctx, func() bool { return accepts(c.epmdPort) }, c.epmd); err != nil {
		return err
	}
	for i, own := range listen.nodes {
		c.nodes = append(c.nodes, newNode(c.folder, i+1, own))
	}
	for _, n := range c.nodes {
		if err := n.configure(c.nodes, c.options); err != nil {
			return err
		}
	}
	// Nodes that boot together can each found a cluster, so the first goes ahead.
	first, others := c.nodes[0], c.nodes[1:]
	if err := first.bringUp(ctx, c); err != nil || len(others) == 0 {
		return err
	}
	if _, err := c.release.erlCall(); err != nil {
		return err
	}
	joining, joinCtx := errgroup.WithContext(ctx)
	for _, n := range others {
		joining.Go(func() error { return n.bringUp(joinCtx, c) })
	}
	if err := joining.Wait(); err != nil {
		return err
	}
	// A node serves a moment before its peers count it, and serves alone if it failed to join.
	joined := func() bool {
		running, _ := c.evaluate(ctx, first, "length(rabbit_nodes:all_running())")
		return running == strconv.Itoa(len(c.nodes))
	}
	if err := awaitReady(ctx, joined, c.epmd, first.state().process); err != nil {
		return fmt.Errorf("wait for %d nodes to form a cluster: %w", len(c.nodes), err)
	}
	return nil
}

// during runs a call that Stop must end and wait for. Such calls must not nest.
func (c *Cluster) during(ctx context.Context, call func(context.Context) error) error {
	c.commands.RLock()
	defer c.commands.RUnlock()
	if c.alive.Err() != nil {
		return errStopped
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(c.alive, func() { cancel(errStopped) })()
	return call(ctx)
}

// command builds the environment from nothing, so that the user's RABBITMQ_*
// and ERL_* settings cannot reach the broker.
func (c *Cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = c.folder.path
	cmd.Env = []string{
		c.folder.mark(),
		"HOME=" + c.folder.path,
		"TMPDIR=" + c.folder.path,
		"PATH=" + c.release.searchPath,
		"ERL_EPMD_ADDRESS=" + loopback,
		fmt.Sprintf("ERL_EPMD_PORT=%d", c.epmdPort),
		"ERL_CRASH_DUMP_SECONDS=0",
		// These reach every Erlang VM, including the short-lived ones that
		// RabbitMQ starts. Busy-waiting would take cores from the harness.
		"ERL_AFLAGS=+fnu +sbwt none +sbwtdcpu none +sbwtdio none -start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
		// Naming a file that does not exist keeps the system's from being read.
		"RABBITMQ_CONF_ENV_FILE=" + filepath.Join(c.folder.path, "absent"),
	}
	return cmd
}

// spawn starts a long-lived process and records it for RemoveAbandoned.
func (c *Cluster) spawn(cmd *exec.Cmd) (*process, error) {
	p, err := startProcess(cmd)
	if err != nil {
		return nil, err
	}
	if err := c.folder.record(cmd.Process.Pid); err != nil {
		p.kill()
		return nil, err
	}
	return p, nil
}

// URLs has one address for each node. They carry no credentials: AMQP clients
// then use the guest account, which RabbitMQ admits from loopback only.
func (c *Cluster) URLs() []string {
	urls := make([]string, len(c.nodes))
	for i, n := range c.nodes {
		urls[i] = n.url()
	}
	return urls
}

// ManagementURLs has one address for each node, which admits guest too; none unless Options.Management was set.
func (c *Cluster) ManagementURLs() (urls []string) {
	if c.options.Management {
		for _, n := range c.nodes {
			urls = append(urls, "http://"+address(n.listen.management))
		}
	}
	return urls
}

// Nodes is the number of nodes in the cluster.
func (c *Cluster) Nodes() int { return len(c.nodes) }

// Stop kills the broker and removes its folder; the data is not worth a
// graceful shutdown. Every call returns only once that is done.
func (c *Cluster) Stop() error {
	c.stopOnce.Do(func() {
		c.end()
		c.commands.Lock()
		defer c.commands.Unlock()
		for _, n := range c.nodes {
			n.kill()
		}
		if c.epmd != nil {
			c.epmd.kill()
		}
		c.stopErr = c.folder.remove()
	})
	return c.stopErr
}
