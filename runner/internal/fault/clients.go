package fault

import (
	"context"
	"sync"
	"time"
)

// Consumers is a group as faults can hurt it. Each method returns how to mend it.
type Consumers interface {
	// Crash makes the group drop its connections, soon; awaitDown returns once it has.
	Crash() (awaitDown func(context.Context), undo func())
	Pause() (undo func())
	Slow(work time.Duration) (undo func())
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

// crashConsumers returns once they are down, so that the fault cannot end before it has struck.
func crashConsumers(ctx context.Context, b *occurrence) (func(context.Context) error, error) {
	var crashing sync.WaitGroup
	defer crashing.Wait()
	return onEach(b.Consumers, b, func(c Consumers, _ *occurrence) func() {
		awaitDown, undo := c.Crash()
		crashing.Go(func() { awaitDown(ctx) })
		return undo
	}), nil
}
