package runner

import "context"

func (b *occurrence) revive(ctx context.Context) error { return b.nodes.Revive(ctx, b.node) }

func killNode(_ context.Context, b *occurrence) (func(context.Context) error, error) {
	return b.revive, b.nodes.Kill(b.node)
}

func restartNode(ctx context.Context, b *occurrence) (func(context.Context) error, error) {
	return b.revive, b.nodes.Shutdown(ctx, b.node)
}

func freezeNode(_ context.Context, b *occurrence) (func(context.Context) error, error) {
	return func(context.Context) error { return b.nodes.Thaw(b.node) }, b.nodes.Freeze(b.node)
}

func raiseAlarm(ctx context.Context, b *occurrence) (func(context.Context) error, error) {
	return func(ctx context.Context) error { return b.nodes.SetMemoryAlarm(ctx, b.node, false) }, b.nodes.SetMemoryAlarm(ctx, b.node, true)
}
