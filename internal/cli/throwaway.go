package cli

import (
	"context"

	"dlxbench/internal/broker"
	"dlxbench/result"
)

// startThrowaway starts a broker that is stopped even if the process leaves at once.
// On any other way out, the caller stops it.
func startThrowaway(ctx context.Context, shutdown *shutdown, version string, nodes int) (*broker.Cluster, error) {
	var cluster *broker.Cluster
	started := make(chan struct{})
	defer close(started)
	shutdown.beforeLeaving(func() {
		<-started // a cancelled Start clears up after itself
		if cluster != nil {
			stopThrowaway(cluster)
		}
	})
	cluster, err := broker.Start(ctx, broker.Options{
		Version: version,
		Nodes:   nodes,
		Installing: func(version string) {
			showPhase(result.Installing)
			say("installing RabbitMQ %s into the user's cache (first run only)", version)
		},
		Booting: func() {
			showPhase(result.Booting)
			say("starting a throwaway broker")
		},
	})
	if err != nil && ctx.Err() != nil {
		return nil, errInterrupted
	}
	return cluster, failure(err)
}

func stopThrowaway(cluster *broker.Cluster) {
	if err := cluster.Stop(); err != nil {
		say("dlxbench: stopping the throwaway broker: %v", err)
	}
}
