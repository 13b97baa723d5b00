// Package service runs the user's own programs behind a proxy, and reports to the observer what they do with each message.
package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"dlxbench/internal/definitions"
	"dlxbench/internal/retry"
	"dlxbench/result"
	"dlxbench/runner/internal/envelope"
	"dlxbench/runner/internal/link"
	"dlxbench/runner/internal/observe"
	"dlxbench/runner/internal/process"
	"dlxbench/runner/internal/proxy"
	"dlxbench/scenarios"
)

// user is the name that a service logs in to the proxy with. Any other does as well.
const user = "dlxbench"

// Setting is what a run gives its services.
type Setting struct {
	Topology    *definitions.Live
	VHost       string
	TokenPrefix string
	Dialer      func(service string) *link.Dialer
	// Output opens the file for a service's output, and gives its name. It may be nil.
	Output func(service string) (io.WriteCloser, string, error)
	Say    func(line string)
	// Disturbed tells whether a fault is under way or has just been.
	Disturbed func() bool
	Fail      func(error)
}

// Set is all of a run's services. The zero value has none.
type Set struct {
	Groups []*Group

	learner    *learner
	closing    chan struct{}
	supervised sync.WaitGroup
	failed     chan error
	release    []func()
	closed     sync.Once
}

// Start returns once each service takes from its queue. Close must follow, whatever it returns.
func (s *Set) Start(ctx context.Context, plan *scenarios.Plan, setting Setting) error {
	s.learner, s.closing, s.failed = newLearner(plan, setting.Topology), make(chan struct{}), make(chan error, 1)
	for i := range plan.Services {
		if err := s.add(&plan.Services[i], setting); err != nil {
			return fmt.Errorf("service %q: %w", plan.Services[i].Name, err)
		}
	}
	began := time.Now()
	for _, g := range s.Groups {
		for _, in := range g.instances {
			for err := in.whyNotReady(); err != nil; err = in.whyNotReady() {
				if time.Since(began) > g.StartTimeout {
					return err
				}
				select {
				case <-time.After(2 * glance):
				case err := <-s.failed:
					return err
				case <-ctx.Done():
					return ctx.Err()
				}
			}
		}
	}
	return nil
}

func (s *Set) add(spec *scenarios.Service, setting Setting) error {
	g := &Group{
		tracker: newTracker(spec, s.learner, setting.TokenPrefix), dependency: retry.NewDependency(spec.Fail.OverCapacity),
		password: strings.ToLower(rand.Text()), closing: s.closing, disturbed: setting.Disturbed, consumers: map[string]int64{}, shown: map[string]int64{},
	}
	s.Groups = append(s.Groups, g)
	var output io.Writer
	if setting.Output != nil && len(spec.Command) > 0 {
		file, name, err := setting.Output(spec.Name)
		if err != nil {
			return err
		}
		output, g.totals.Output, s.release = file, name, append(s.release, func() { _ = file.Close() })
	}
	dialer := setting.Dialer(spec.Name)
	config := proxy.Config{Listen: spec.Listen, Password: g.password, TokenPrefix: setting.TokenPrefix}
	config.Dial = func(ctx context.Context) (conn net.Conn, login proxy.Login, err error) {
		conn, login.Mechanism, login.Response, login.VHost, err = dialer.Socket(ctx)
		return conn, login, err
	}
	if spec.Listen != "" {
		address, err := net.ResolveTCPAddr("tcp", spec.Listen)
		if err != nil {
			return err
		}
		if config.Listen = address.String(); address.IP.IsLoopback() {
			config.Password = ""
		}
	}
	for range spec.Count {
		in := &instance{Group: g, awaySince: time.Now()}
		config.Watch, config.HTTP, config.Trouble = in.connected, in, in.troubled
		var err error
		if in.proxy, err = proxy.Start(config); err != nil {
			return err
		}
		g.locked(func() { g.instances = append(g.instances, in) })
		if spec.Listen != "" {
			return s.invite(in, config.Password != "", setting.Say)
		}
		in.spec = process.Spec{Dir: spec.Dir, Line: in.lineReader(output)}
		in.spec.Command, in.spec.Env = spec.Launch(in.access(setting.VHost))
		s.supervised.Go(func() {
			in.supervise(func(err error) {
				select {
				case s.failed <- err:
				default:
				}
				setting.Fail(err)
			})
		})
	}
	return nil
}

func (in *instance) access(vhost string) scenarios.Access {
	address := in.proxy.Addr().String()
	host, port, _ := net.SplitHostPort(address)
	broker := url.URL{Scheme: "amqp", User: url.UserPassword(user, in.password), Host: address, Path: "/" + vhost}
	return scenarios.Access{URL: broker.String(), Host: host, Port: port, VHost: vhost, User: user, Password: in.password, Dependency: "http://" + address}
}

// invite tells the user where to point a service. Its password is in a private file, for as long as it is valid.
func (s *Set) invite(in *instance, needsPassword bool, say func(string)) error {
	login := "with any user and password"
	if needsPassword {
		file, err := os.CreateTemp("", "dlxbench-password-")
		if err != nil {
			return err
		}
		s.release = append(s.release, func() { _ = os.Remove(file.Name()) })
		if _, err = file.WriteString(in.password); cmp.Or(err, file.Close()) != nil {
			return errors.Join(errors.New("writing its password"), err)
		}
		login = "with any user and the password in " + file.Name()
	}
	say(fmt.Sprintf("waiting %v for service %q at amqp://%s, %s; its dependency is http://%[3]s", in.StartTimeout, in.Name, in.proxy.Addr(), login))
	return nil
}

// Observe makes the observer from what has been learnt, and reports to it from then on.
func (s *Set) Observe(observer func(*scenarios.Plan) (envelope.Reader, error)) error {
	l := s.learner
	l.mu.Lock()
	reader, err := observer(l.known())
	l.observer = reader.Observer
	l.mu.Unlock()
	if err != nil {
		return err
	}
	for _, g := range s.Groups {
		observed := reader.Groups[slices.IndexFunc(reader.Groups, func(o *observe.Group) bool { return o.Name == g.Name })]
		g.locked(func() { g.reader, g.pending = reader, reader.NewReporter(observed) })
	}
	return nil
}

// Begin is called once the run's clock has started.
func (s *Set) Begin() {
	s.each(func(g *Group) {
		g.report = g.pending
		for queue := range g.consumers {
			g.showConsumers(queue)
		}
	})
}

func (s *Set) each(do func(*Group)) {
	for _, g := range s.Groups {
		g.locked(func() { do(g) })
	}
}

// Tick is called for each sample.
func (s *Set) Tick() {
	s.each(func(g *Group) {
		g.learner.catchUp()
		g.age(g.report.Now() - ackDoubt)
	})
}

// Still tells whether no service has anything at hand. moved changes with each attempt or, once poison is seen to loop, each first one.
func (s *Set) Still() (still, looping bool, moved int64) {
	still = true
	s.each(func(g *Group) {
		still, looping, moved = still && g.isStill(), looping || g.looping(g.report.Now()), moved+g.progress
	})
	return still, looping, moved
}

// Freeze lets nothing more of the services count. What they hold is left for the census.
func (s *Set) Freeze() {
	s.each(func(g *Group) {
		g.learner.catchUp()
		g.noteAway()
		g.freeze(g.report.Now())
	})
}

// Close leaves no process and no listener.
func (s *Set) Close() {
	s.closed.Do(func() {
		if s.closing == nil {
			return
		}
		close(s.closing)
		s.supervised.Wait()
		for _, g := range s.Groups {
			for _, in := range g.instances {
				in.proxy.Close()
			}
		}
		for _, release := range s.release {
			release()
		}
	})
}

// Complete adds the services to a run's totals. final is true after the census.
func (s *Set) Complete(out *result.Run, final bool) {
	for _, g := range s.Groups {
		g.complete(out, final)
	}
}
