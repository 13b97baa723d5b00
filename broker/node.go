package broker

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// nodeConfig is in Erlang terms because rabbitmq.conf makes the node load and
// translate every schema first. All else keeps RabbitMQ's defaults.
const nodeConfig = `[{rabbit, [
  {tcp_listeners, [{"%s", %d}]},
  {cluster_name, <<"%s">>},
  {log, [{console, [{enabled, true}, {level, warning}]}]}
]}].
`

// node is one RabbitMQ server of a cluster.
type node struct {
	name        string
	clusterName string
	dir         string
	listen      ports
	process     *process
}

func newNode(f *folder, number int, listen ports) *node {
	short := fmt.Sprintf("rabbit%d", number)
	return &node{
		name:        short + "@localhost",
		clusterName: filepath.Base(f.path),
		dir:         filepath.Join(f.path, short),
		listen:      listen,
	}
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

func (n *node) start(c *Cluster) error {
	if err := os.MkdirAll(n.dir, 0o700); err != nil {
		return err
	}
	config := fmt.Appendf(nil, nodeConfig, loopback, n.listen.amqp, n.clusterName)
	if err := os.WriteFile(n.file("rabbitmq.config"), config, 0o600); err != nil {
		return err
	}
	cmd := c.command(filepath.Join(c.release.scripts, "rabbitmq-server"))
	cmd.Env = append(cmd.Env, n.environment()...)
	var err error
	n.process, err = c.spawn(cmd)
	return err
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
