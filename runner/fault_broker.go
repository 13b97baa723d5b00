package runner

import "context"

func (b *blow) revive(ctx context.Context) error { return b.run.options.Nodes.Revive(ctx, b.node) }

func killNode(_ context.Context, b *blow) (func(context.Context) error, error) {
	return b.revive, b.run.options.Nodes.Kill(b.node)
}

func restartNode(ctx context.Context, b *blow) (func(context.Context) error, error) {
	return b.revive, b.run.options.Nodes.Shutdown(ctx, b.node)
}

func freezeNode(_ context.Context, b *blow) (func(context.Context) error, error) {
	return func(context.Context) error { return b.run.options.Nodes.Thaw(b.node) }, b.run.options.Nodes.Freeze(b.node)
}

func raiseAlarm(ctx context.Context, b *blow) (func(context.Context) error, error) {
	return func(ctx context.Context) error { return b.run.options.Nodes.SetMemoryAlarm(ctx, b.node, false) }, b.run.options.Nodes.SetMemoryAlarm(ctx, b.node, true)
}
