package scenarios

import (
	"cmp"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultStartTimeout = 25 * time.Second
	maxDefinitionsBytes = 64 << 20
)

// addServices follows the publishers and consumers, whose names a service may not take.
func (b *builder) addServices(doc *document) {
	if b.open && b.scale != 1 {
		b.fail(doc.at("services"), "--time-scale cannot shorten the delays inside a service; leave it out, or shorten them in the service's own settings")
	}
	publishers, consumers := b.plan.groups()
	for _, d := range doc.Services {
		if slices.Contains(publishers, d.name) || slices.Contains(consumers, d.name) {
			b.fail(d.at, "service %q has the name of a publisher or consumer, and faults and results go by name; rename one", d.name)
		}
		b.plan.Services = append(b.plan.Services, b.service(d.name, &d.value))
	}
	switch {
	case !doc.has("definitions"):
	case !b.open:
		b.fail(doc.at("definitions"), "definitions is for a scenario with services; to test an export with imitated consumers, run dlxbench import on it")
	default:
		b.plan.DefinitionsFile, b.plan.Definitions = doc.Definitions, b.readBeside(doc.Definitions, maxDefinitionsBytes, &doc.origin, "definitions")
	}
}

func (b *builder) service(name string, d *serviceDoc) Service {
	dir, err := filepath.Abs(filepath.Dir(b.file))
	if err != nil {
		b.fail(d.start, "service %q: the scenario's folder cannot be found: %v; give the scenario's whole path", name, err)
	}
	s := Service{
		Consumer: Consumer{Name: name, Queue: string(d.Queue), Count: cmp.Or(d.Count, 1), Work: d.Work.mean(), Spread: d.Work.spread(), Fail: b.failures(&d.Fail)},
		Command:  d.Command, Env: d.Env, Dir: dir, Listen: d.Listen,
		Done:         d.done(),
		StartTimeout: cmp.Or(time.Duration(d.StartTimeout), defaultStartTimeout),
	}
	switch {
	case d.has("command") && d.has("listen"):
		b.fail(blame(d.at("command"), d.at("listen")), "service %q has both command and listen; keep one", name)
	case d.has("command"):
		b.checkCommand(&s, d)
	case d.has("listen"):
		b.checkListen(&s, d)
	default:
		b.fail(d.start, "service %q has no command; add command: [PROGRAM, ARGUMENT], or listen: 127.0.0.1:5673 if you start it yourself", name)
	}
	return s
}

func (b *builder) checkCommand(s *Service, d *serviceDoc) {
	b.checkProgram(s.Command, &d.origin, "command")
	for _, word := range s.Command {
		checkLaunchText(b.problems, word, d.at("command"), "command")
	}
	if !b.allowExec {
		b.fail(d.at("command"), "service %q runs a program on this machine; read its command and env, then pass --allow-exec", s.Name)
	}
}

func (b *builder) checkListen(s *Service, d *serviceDoc) {
	_, port, _ := net.SplitHostPort(s.Listen) // "" if that fails
	number, err := strconv.ParseUint(port, 10, 16)
	switch {
	case err != nil || strings.ContainsAny(s.Listen, "/@"):
		b.fail(d.at("listen"), "listen: expected HOST:PORT; write one such as 127.0.0.1:5673")
	case number > 0 && slices.ContainsFunc(b.plan.Services, func(other Service) bool { return other.Listen == s.Listen }):
		b.fail(d.at("listen"), "listen: another service has %s; give each its own port", s.Listen)
	case s.Count > 1:
		b.fail(blame(d.at("count"), d.at("listen")), "service %q: count is how many processes dlxbench starts, and with listen it starts none; remove count", s.Name)
	case s.Done.By == ByLog:
		b.fail(blame(d.at("done"), d.at("listen")), "service %q: done: log reads the output of a command, and with listen there is none; use dependency, publish or ack", s.Name)
	}
}

func (w writer) service(s Service) serviceDoc {
	return serviceDoc{
		Command: s.Command, Env: s.Env, Listen: s.Listen, Count: s.Count, Queue: name(s.Queue), Done: w.done(s.Done),
		Work: w.work(s.Work, s.Spread), Fail: w.failures(s.Fail), StartTimeout: duration(s.StartTimeout),
	}
}
