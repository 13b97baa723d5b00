package broker

import (
	"context"
	"fmt"
)

// PID is that of a node's VM, or 0 while the node is down. Nodes are counted from 1.
func (c *Cluster) PID(number int) int {
	now := c.nodes[number-1].state()
	if now.exited() {
		return 0
	}
	return now.cmd.Process.Pid
}

// DataFolder is where a node keeps its messages and definitions.
func (c *Cluster) DataFolder(number int) string { return c.nodes[number-1].file("data") }

// AlarmLimits asks a node at how many bytes of memory, and how few of free disk, it blocks publishers.
func (c *Cluster) AlarmLimits(ctx context.Context, number int) (memory, freeDisk int64, err error) {
	err = c.onNode(ctx, "read the alarm limits of", number, func(ctx context.Context, n *node) error {
		// erl_call cannot print a big integer.
		answer, err := c.evaluate(ctx, n, `lists:concat([vm_memory_monitor:get_memory_limit(), " ", rabbit_disk_monitor:get_disk_free_limit()])`)
		if err == nil {
			_, err = fmt.Sscanf(answer, `"%d %d"`, &memory, &freeDisk)
		}
		return err
	})
	return memory, freeDisk, err
}

// PrometheusURL is where a node serves its metrics, if Options.Prometheus was set.
func (c *Cluster) PrometheusURL(number int) string {
	return "http://" + address(c.nodes[number-1].listen.prometheus)
}
