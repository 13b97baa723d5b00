package fault

import "context"

// Nodes is a broker that may be hurt. Nodes are counted from 1.
type Nodes interface {
	Kill(node int) error
	Shutdown(ctx context.Context, node int) error
	// Revive starts a node that is down, and returns once it accepts connections.
	Revive(ctx context.Context, node int) error
	Freeze(node int) error
	Thaw(node int) error
	SetMemoryAlarm(ctx context.Context, node int, on bool) error
	// Leader is the node that leads a quorum queue, given by the broker's name for it.
	Leader(ctx context.Context, queue string) (int, error)
}
