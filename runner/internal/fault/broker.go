package fault

import "context"

func (b *occurrence) revive(ctx context.Context) error { return b.Nodes.Revive(ctx, b.node) }

func killNode(_ context.Context, b *occurrence) (func(context.Context) error, error) {
	return b.revive, b.Nodes.Kill(b.node)
}

func restartNode(ctx context.Context, b *occurrence) (func(context.Context) error, error) {
	return b.revive, b.Nodes.Shutdown(ctx, b.node)
}

func freezeNode(_ context.Context, b *occurrence) (func(context.Context) error, error) {
	return func(context.Context) error { return b.Nodes.Thaw(b.node) }, b.Nodes.Freeze(b.node)
}

func raiseAlarm(ctx context.Context, b *occurrence) (func(context.Context) error, error) {
	return func(ctx context.Context) error { return b.Nodes.SetMemoryAlarm(ctx, b.node, false) }, b.Nodes.SetMemoryAlarm(ctx, b.node, true)
}
