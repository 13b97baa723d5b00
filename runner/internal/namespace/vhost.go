package namespace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"dlxbench/internal/definitions"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/management"
	"dlxbench/scenarios"
)

// spreadTimeout is how long a new vhost and its permissions may take to reach every node.
const spreadTimeout = 2 * time.Second

// VHost is the virtual host of one run, in which queues and exchanges have their real names.
type VHost struct {
	Name      string
	Endpoints []link.Endpoint // the broker's nodes, opening this vhost

	api   *management.Client
	entry *Entry // nil without a journal
}

func vhostOf(runID string) string { return "dlxbench." + runID }

func newVHost(api *management.Client, runID string, endpoints []link.Endpoint) *VHost {
	v := &VHost{Name: vhostOf(runID), api: api}
	for _, endpoint := range endpoints {
		v.Endpoints = append(v.Endpoints, endpoint.In(v.Name))
	}
	return v
}

// OpenVHost records and makes a run's vhost, and lets the endpoints' users in. After an error there is nothing to remove.
func OpenVHost(ctx context.Context, api *management.Client, j Journal, runID string, endpoints []link.Endpoint) (_ *VHost, err error) {
	if api == nil {
		return nil, errors.New("a service needs a vhost of its own, and so the broker's management URL")
	}
	if err := api.Check(ctx); err != nil {
		return nil, err
	}
	v := newVHost(api, runID, endpoints)
	if v.entry, err = j.record(runID, endpoints, Objects{}, v.Name); err != nil {
		return nil, err
	}
	// A request that was given up could still make the vhost, after its removal.
	// The type is named because the broker may have another default.
	if err = api.PutVHost(context.WithoutCancel(ctx), v.Name, string(scenarios.Classic)); err == nil {
		err = v.admit(ctx, runID)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("making vhost %s: %w", v.Name, cmp.Or(ctx.Err(), err)), v.Remove())
	}
	return v, nil
}

const silentTries = 3

// admit grants the rights, and makes sure that each node which is up opens the vhost.
func (v *VHost) admit(ctx context.Context, runID string) error {
	// A user from LDAP or OAuth cannot be granted anything, and may get in all the same.
	var notGranted error
	granted := map[string]bool{}
	for _, endpoint := range v.Endpoints {
		if user, _ := endpoint.Login(); !granted[user] {
			granted[user], notGranted = true, cmp.Or(notGranted, v.api.Grant(ctx, v.Name, user))
		}
	}
	err := link.ErrNoAnswer
	// A busy node can be silent for a while, as it starts the vhost.
	for try := 0; try < silentTries && errors.Is(err, link.ErrNoAnswer); try++ {
		spreading, cancel := context.WithTimeout(ctx, spreadTimeout)
		err = link.Persist(spreading, func() error { return v.reach(ctx, runID) })
		cancel()
	}
	switch {
	case !errors.Is(err, link.ErrVHost):
		return err
	case notGranted != nil:
		return fmt.Errorf("the AMQP user could not be given rights in it: %w; check that both URLs lead to one broker, and that the AMQP URL names its user", notGranted)
	default:
		return fmt.Errorf("it was made through %s, but the AMQP URL does not reach it; check that both URLs lead to one broker", v.api)
	}
}

// reach is nil if some node opens the vhost and none refuses it.
func (v *VHost) reach(ctx context.Context, runID string) (err error) {
	reached := false
	for _, endpoint := range v.Endpoints {
		var l *link.Link
		if l, err = link.NewDialer([]link.Endpoint{endpoint}, runID).Dial(ctx, "vhost"); err == nil {
			l.Close()
			reached = true
		} else if errors.Is(err, link.ErrVHost) {
			return err
		}
	}
	if reached {
		return nil
	}
	return err
}

// Load puts in the plan's definitions, and the policies that lead to the sink what would be dropped.
// Blueprint.Declare makes the sink, so it must follow before anything is published.
func (v *VHost) Load(ctx context.Context, live *definitions.Live) error {
	var err error
	if kind := live.DefaultQueueType(); kind != scenarios.Classic {
		err = v.api.PutVHost(context.WithoutCancel(ctx), v.Name, string(kind))
	}
	if err == nil {
		err = v.api.Import(ctx, v.Name, live.Document(SinkName, SinkName, SpillName))
	}
	if err != nil {
		return fmt.Errorf("loading %s: %w", cmp.Or(live.File(), "the run's policies"), err)
	}
	return nil
}

// Remove deletes the vhost with all that is in it, and then its entry in the journal. The entry stays if that fails.
func (v *VHost) Remove() error {
	err := v.delete()
	switch {
	case v.entry == nil:
	case err != nil:
		v.entry.Release()
		return fmt.Errorf("%w; run dlxbench clean with --management when the broker is back", err)
	default:
		v.entry.Forget()
	}
	return err
}

func (v *VHost) delete() (err error) {
	retrying, cancel := context.WithTimeout(context.Background(), removalTimeout)
	defer cancel()
	_ = link.Persist(retrying, func() error {
		if err = v.api.DeleteVHost(context.Background(), v.Name); management.IsLoginRefused(err) {
			return nil
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("removing vhost %s: %w", v.Name, err)
	}
	return nil
}

// removeAbandoned deletes the vhost of a run that is gone.
func removeAbandoned(api *management.Client, runID string, endpoints []link.Endpoint) error {
	if err := api.Check(context.Background()); err != nil {
		return err
	}
	v := newVHost(api, runID, endpoints)
	if err := v.delete(); err != nil {
		return err
	}
	// Another broker's API also says that the vhost is gone.
	if v.reach(context.Background(), runID) == nil {
		return fmt.Errorf("vhost %s is still there, so %s belongs to another broker; give that of the run's", v.Name, api)
	}
	return nil
}
