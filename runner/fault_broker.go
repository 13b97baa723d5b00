package runner

import "context"

func (b *blow) revive(ctx context.Context) error { return b.run.nodes.Revive(ctx, b.node) }

func killNode(_ context.Context, b *blow) (func(context.Context) error, error) {
	return b.revive, b.run.nodes.Kill(b.node)
}

func restartNode(ctx context.Context, b *blow) (func(context.Context) error, error) {
	return b.revive, b.run.nodes.Shutdown(ctx, b.node)
}

func freezeNode(_ context.Context, b *blow) (func(context.Context) error, error) {
	return func(context.Context) error { return b.run.nodes.Thaw(b.node) }, b.run.nodes.Freeze(b.node)
}

func raiseAlarm(ctx context.Context, b *blow) (func(context.Context) error, error) {
	return func(ctx context.Context) error { return b.run.nodes.SetMemoryAlarm(ctx, b.node, false) }, b.run.nodes.SetMemoryAlarm(ctx, b.node, true)
}
