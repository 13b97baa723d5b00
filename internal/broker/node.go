package broker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// nodeConfig is in Erlang terms because rabbitmq.conf makes the node load and
// translate every schema first. All else keeps RabbitMQ's defaults.
const nodeConfig = `[{rabbit, [
  {tcp_listeners, [{"%s", %d}]},
  {cluster_name, <<"%s">>},
  {log, [{console, [{enabled, true}, {level, warning}]}]}%s
]}%s].
`

// managementConfig turns statistics off, since collecting them slows the broker that is measured.
const managementConfig = `,
{rabbitmq_management, [{tcp_config, [{ip, "%s"}, {port, %d}]}, {disable_management_stats, true}]},
{rabbitmq_management_agent, [{disable_metrics_collector, true}]}`

const prometheusConfig = `,
{rabbitmq_prometheus, [{tcp_config, [{ip, "%s"}, {port, %d}]}]}`

// memberConfig has a node join the first, and puts a replica of each quorum queue on every node.
const memberConfig = `,
  {cluster_nodes, {['%s'], disc}},
  {quorum_cluster_size, %d}`

// node is one RabbitMQ server of a cluster.
type node struct {
	name        string
	clusterName string
	dir         string
	listen      nodePorts

	// mu is never held while waiting for an answer, so a kill always gets through.
	mu   sync.Mutex
	life *life
	// alarmTurn admits one change of the memory alarm at a time.
	alarmTurn chan struct{}
}

// life is one run of a node's VM. The node's mu guards all but process.
type life struct {
	*process
	ready, frozen, stopping bool
	alarmWanted, alarmOwed  bool
}

func newNode(f *folder, number int, listen nodePorts) *node {
	short := fmt.Sprintf("rabbit%d", number)
	return &node{
		name:        short + "@localhost",
		clusterName: filepath.Base(f.path),
		dir:         filepath.Join(f.path, short),
		listen:      listen,
		alarmTurn:   make(chan struct{}, 1),
	}
}

// state is a copy of the current life; its process is nil before the first start.
func (n *node) state() life {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.life == nil {
		return life{}
	}
	return *n.life
}

// answers reports whether the node is up and not frozen.
func (n *node) answers(ctx context.Context) bool {
	now := n.state()
	return !now.exited() && !now.frozen && !now.stopping && (now.ready || n.serves(ctx))
}

func (n *node) url() string { return "amqp://" + address(n.listen.amqp) + "/" }

func (n *node) file(name string) string { return filepath.Join(n.dir, name) }

func (n *node) environment() []string {
	return []string{
		"RABBITMQ_NODENAME=" + n.name,
		fmt.Sprintf("RABBITMQ_DIST_PORT=%d", n.listen.distribution),
		"RABBITMQ_CONFIG_FILE=" + n.file("rabbitmq.config"),
		"RABBITMQ_CONFIG_FILES=" + n.file("conf.d"),
		"RABBITMQ_ADVANCED_CONFIG_FILE=" + n.file("advanced.config"),
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + n.file("enabled_plugins"),
		"RABBITMQ_MNESIA_BASE=" + n.file("data"),
		"RABBITMQ_LOG_BASE=" + n.file("log"),
		"RABBITMQ_LOGS=-",
		"RABBITMQ_PID_FILE=" + n.file("pid"),
		// Schedulers pinned to cores could not move away from the harness.
		"RABBITMQ_SCHEDULER_BIND_TYPE=u",
		// Makes the start script exec the VM, so that our child is the node itself.
		"RUNNING_UNDER_SYSTEMD=true",
	}
}

func (n *node) configure(members []*node, options Options) error {
	if err := os.MkdirAll(n.dir, 0o700); err != nil {
		return err
	}
	more := ""
	if len(members) > 1 {
		more = fmt.Sprintf(memberConfig, members[0].name, len(members))
	}
	for _, setting := range options.Settings {
		more += ",\n  " + setting
	}
	plugins, ofPlugins := options.Plugins, ""
	if options.Management {
		plugins, ofPlugins = append([]string{"rabbitmq_management"}, plugins...), fmt.Sprintf(managementConfig, loopback, n.listen.management)
	}
	if options.Prometheus {
		plugins, ofPlugins = append([]string{"rabbitmq_prometheus"}, plugins...), ofPlugins+fmt.Sprintf(prometheusConfig, loopback, n.listen.prometheus)
	}
	return errors.Join(
		os.WriteFile(n.file("rabbitmq.config"), fmt.Appendf(nil, nodeConfig, loopback, n.listen.amqp, n.clusterName, more, ofPlugins), 0o600),
		os.WriteFile(n.file("enabled_plugins"), []byte("["+strings.Join(plugins, ",")+"].\n"), 0o600),
	)
}

// start launches the VM unless it is running, and returns its life.
func (n *node) start(c *Cluster) (*life, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.life != nil {
		if !n.life.exited() {
			return n.life, nil
		}
		n.life.kill() // one that ended by itself still has its guard
	}
	cmd := c.command(filepath.Join(c.release.scripts, "rabbitmq-server"))
	cmd.Env = append(cmd.Env, n.environment()...)
	p, err := c.spawn(cmd)
	if err != nil {
		return nil, err
	}
	n.life = &life{process: p}
	return n.life, nil
}

// bringUp starts the node if need be, and waits until it has booted.
func (n *node) bringUp(ctx context.Context, c *Cluster) error {
	l, err := n.start(c)
	if err != nil || n.state().ready {
		return err
	}
	booted := func() bool {
		return n.serves(ctx) && (!c.options.Management || accepts(n.listen.management)) && (!c.options.Prometheus || accepts(n.listen.prometheus))
	}
	if err := awaitReady(ctx, booted, c.epmd, l.process); err != nil {
		return err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	l.ready = true
	return nil
}

func (n *node) kill() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.life != nil {
		n.life.kill()
	}
}

// serves reports whether this node, rather than a broker that won a race for
// its port, completes an AMQP handshake.
func (n *node) serves(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", address(n.listen.amqp))
	if err != nil {
		return false
	}
	defer socket.Close()
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	conn, err := amqp.DialConfig(n.url(), amqp.Config{
		Dial: func(string, string) (net.Conn, error) { return socket, nil },
	})
	if err != nil {
		return false
	}
	defer conn.Close()
	return conn.Properties["cluster_name"] == n.clusterName
}
