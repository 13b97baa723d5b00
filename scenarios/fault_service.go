package scenarios

import "slices"

// serviceNames lists all the services, and those whose process dlxbench starts.
func (p *Plan) serviceNames() (all, started []string) {
	for _, s := range p.Services {
		if all = append(all, s.Name); s.Listen == "" {
			started = append(started, s.Name)
		}
	}
	return all, started
}

func (b *builder) aimAtServices(f *Fault, d *faultDoc) {
	all, _ := b.plan.serviceNames()
	if len(all) == 0 {
		b.fail(d.at("do"), "%s acts on services, and the scenario has none; add one, or remove the fault", f.Do)
	}
	b.aimAtGroup(f, d, "service", all)
}

// aimAtProcesses is for what only a service that dlxbench starts can suffer.
func (b *builder) aimAtProcesses(f *Fault, d *faultDoc) {
	b.aimAtServices(f, d)
	b.needProcess(f, d, false)
}

// aimAtHandlers is for what an imitated consumer acts out, and a service suffers as a process.
func (b *builder) aimAtHandlers(f *Fault, d *faultDoc) {
	b.aimAtConsumers(f, d)
	b.needProcess(f, d, len(b.plan.Consumers) > 0)
}

// needProcess refuses a fault that could reach only services which the user starts.
func (b *builder) needProcess(f *Fault, d *faultDoc, reachesConsumers bool) {
	all, started := b.plan.serviceNames()
	switch {
	case slices.Contains(all, f.Group) && !slices.Contains(started, f.Group):
		b.fail(d.at("target"), "target: %s acts on a process, and service %q has listen, so dlxbench starts none; give it a command, or use connection-cut", f.Do, f.Group)
	case len(started) == 0 && !reachesConsumers:
		b.fail(d.at("do"), "%s acts on a process, and every service has listen, so dlxbench starts none; give one a command, or use connection-cut", f.Do)
	}
}
