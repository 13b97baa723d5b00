package link

import (
	"cmp"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"golang.org/x/sync/errgroup"
)

// Each calls do for every item: on l's own channel and, for a long list, on up to channels in all.
// A call that is not answered in time cuts l.
func Each[T any](l *Link, channels int, items []T, do func(*amqp.Channel, T) error) error {
	watchdog := time.AfterFunc(CallTimeout, l.Cut)
	defer watchdog.Stop()
	var next atomic.Int64
	var workers errgroup.Group
	for n := range min(channels, len(items)/itemsPerChannel+1) {
		workers.Go(func() (err error) {
			channel := l.Channel
			if n > 0 {
				if channel, err = l.Connection.Channel(); err != nil {
					return err
				}
				defer channel.Close() //nolint:errcheck // every call on it was answered
			}
			for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
				if err := do(channel, items[i]); err != nil {
					return err
				}
				watchdog.Reset(CallTimeout)
			}
			return nil
		})
	}
	return workers.Wait()
}

// Inspect asks for a queue's ready messages and consumers, or learns that there is no such queue.
func Inspect(l *Link, name string) (state amqp.Queue, exists bool, err error) {
	err = l.Within(CallTimeout, func() (err error) {
		state, err = l.QueueDeclarePassive(name, false, false, false, false, nil)
		exists = err == nil
		refusal, refused := errors.AsType[*amqp.Error](err)
		switch {
		case !refused || refusal.Code != amqp.NotFound:
			return err
		case strings.HasPrefix(refusal.Reason, "NOT_FOUND - no queue"):
			return l.Reopen()
		default:
			return cmp.Or(l.Reopen(), ErrQueueDown)
		}
	})
	return state, exists, err
}

// ErrQueueDown is the other "not found": the queue exists, and its node or process does not answer.
var ErrQueueDown = errors.New("a queue's node is down")

// CallTimeout bounds one request to the broker.
const CallTimeout = 30 * time.Second

// itemsPerChannel is the length of list that is worth one more channel.
const itemsPerChannel = 16
