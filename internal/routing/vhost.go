package routing

import "dlxbench/scenarios"

// VHost is one virtual host of a definitions export, with its policies folded in.
type VHost struct {
	Name string
	// Plan has only exchanges, with the amq.* ones that every vhost has, and queues. An exchange
	// of a plugin keeps its own type, and so does a stream.
	Plan *scenarios.Plan
	// Version is the exporting broker's; "" if the file does not say.
	Version string
	// QueueDoubts and ExchangeDoubts say, by name, why the file does not settle how one behaves:
	// a policy pattern that cannot be read here, or a plugin's type or policy.
	QueueDoubts, ExchangeDoubts map[string]string
	// Policies names, by queue, the policies that changed it, since a fix belongs there.
	Policies map[string][]string
}
