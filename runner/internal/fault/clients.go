package fault

import (
	"context"
	"sync"

	"dlxbench/scenarios"
)

// Consumers is a group as faults can hurt it. Each method returns how to mend it.
type Consumers interface {
	// Crash makes the group drop its connections, soon; awaitDown returns once it has.
	Crash() (awaitDown func(context.Context), undo func())
	Pause() (undo func())
	Slow(f *scenarios.Fault) (undo func())
	FailDependency() (undo func())
}

// onEach hurts the fault's group, or all if it names none.
func onEach[T any](groups map[string]T, b *occurrence, hurt func(T, *occurrence) (undo func())) func(context.Context) error {
	var undos []func()
	for name, group := range groups {
		if b.Group == "" || b.Group == name {
			undos = append(undos, hurt(group, b))
		}
	}
	return func(context.Context) error {
		for _, undo := range undos {
			undo()
		}
		return nil
	}
}

func onConsumers(hurt func(Consumers, *occurrence) (undo func())) injector {
	return func(_ context.Context, b *occurrence) (func(context.Context) error, error) {
		return onEach(b.Consumers, b, hurt), nil
	}
}

func onNetworks(hurt func(*Network, *occurrence) (undo func())) injector {
	return func(_ context.Context, b *occurrence) (func(context.Context) error, error) {
		return onEach(b.Networks, b, hurt), nil
	}
}

// Service is what can be done only to the user's own program.
type Service interface {
	// Stop is Crash by SIGTERM.
	Stop() (awaitDown func(context.Context), undo func())
	CloseChannels()
	Arm(crashPoint *scenarios.Fault, struck func())
}

func onServices(hurt func(Service, *occurrence)) injector {
	return func(_ context.Context, b *occurrence) (func(context.Context) error, error) {
		return onEach(b.Services, b, func(s Service, b *occurrence) func() {
			hurt(s, b)
			return func() {}
		}), nil
	}
}

func crashConsumers(ctx context.Context, b *occurrence) (func(context.Context) error, error) {
	return takeDown(ctx, b, b.Consumers, Consumers.Crash), nil
}

func stopServices(ctx context.Context, b *occurrence) (func(context.Context) error, error) {
	return takeDown(ctx, b, b.Services, Service.Stop), nil
}

// takeDown returns once the groups are down, so that the fault cannot end before it has struck.
func takeDown[T any](ctx context.Context, b *occurrence, groups map[string]T, end func(T) (awaitDown func(context.Context), undo func())) func(context.Context) error {
	var ending sync.WaitGroup
	defer ending.Wait()
	return onEach(groups, b, func(group T, _ *occurrence) func() {
		awaitDown, undo := end(group)
		ending.Go(func() { awaitDown(ctx) })
		return undo
	})
}
