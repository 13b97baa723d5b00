package broker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	electionTimeout = 15 * time.Second
	// A new queue reaches the other nodes' metadata a moment after its declare.
	declareTimeout = time.Second
)

// Only a live leader answers ra:members, whereas the queue's record can name a
// dead one. The name travels as hex, so that it is never read as code.
const leaderQuery = `Name = list_to_binary([list_to_integer([H, L], 16) || <<H, L>> <= <<"%x">>]),
case [Found || V <- rabbit_vhost:list_names(), {ok, Found} <- [rabbit_amqqueue:lookup(rabbit_misc:r(V, queue, Name))]] of
  [] -> absent;
  [Q | _] ->
    case {amqqueue:get_type(Q), amqqueue:get_pid(Q)} of
      {rabbit_quorum_queue, {Group, _}} ->
        case ra:members({Group, node()}, 500) of
          {ok, _, {_, Leader}} -> Leader;
          _ -> electing
        end;
      _ -> not_quorum
    end
end`

var (
	errNoQueue   = errors.New("there is no such queue")
	errNotQuorum = errors.New("it is not a quorum queue")
	errNoLeader  = errors.New("none has been elected")
)

// Leader is the number of the node that leads a quorum queue, in whichever
// virtual host has it. It waits out an election, for up to electionTimeout.
func (c *Cluster) Leader(ctx context.Context, queue string) (int, error) {
	var leader int
	err := c.during(ctx, func(ctx context.Context) (err error) {
		for start := time.Now(); ; {
			leader, err = c.askLeader(ctx, queue)
			patience := electionTimeout
			if errors.Is(err, errNoQueue) {
				patience = declareTimeout
			}
			if err == nil || errors.Is(err, errNotQuorum) || time.Since(start) > patience {
				return err
			}
			select {
			case <-time.After(100 * time.Millisecond):
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
	})
	if err != nil {
		return 0, fmt.Errorf("find the leader of %q: %w", queue, err)
	}
	return leader, nil
}

func (c *Cluster) askLeader(ctx context.Context, queue string) (int, error) {
	asked, err := c.answeringNode(ctx)
	if err != nil {
		return 0, err
	}
	answer, err := c.evaluate(ctx, asked, fmt.Sprintf(leaderQuery, queue))
	switch {
	case err != nil:
		return 0, err
	case answer == "absent":
		return 0, errNoQueue
	case answer == "not_quorum":
		return 0, errNotQuorum
	}
	for i, n := range c.nodes {
		if n.name == strings.Trim(answer, "'") {
			return i + 1, nil
		}
	}
	return 0, errNoLeader
}
