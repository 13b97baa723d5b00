package merge

import "dlxbench/result"

// maxSkew is the share of the window by which shards may start apart, and one still see the work of all.
const maxSkew = 0.05

// brokerCost fills in the broker's derived figures. Shards on one broker each read the whole of it, so nothing is added up.
func (m *merger) brokerCost(out *result.Run) {
	b := &out.Broker
	b.IdleCPU, b.CPUPerMessage = nil, nil
	for _, q := range out.Queues {
		q.Memory, q.Disk = nil, nil
	}
	var added float64
	var ownBrokers int
	for _, s := range m.shards {
		if s.Broker.CPU != nil && *s.Broker.CPU == *b.CPU {
			b.IdleCPU = s.Broker.IdleCPU
		}
		if each := s.Broker.CPUPerMessage; each != nil && s.Broker.Source == result.FromProcesses {
			added, ownBrokers = added+*each*float64(s.Publish.Count), ownBrokers+1
		}
	}
	switch {
	case ownBrokers == len(m.shards):
		b.CPUPerMessage = new(added / float64(max(out.Publish.Count, 1)))
	case b.Source == result.FromMetrics && out.StartSkew <= maxSkew*m.window:
		b.CPUPerMessage = b.CPUPer(out.Publish.Count)
	}
}
