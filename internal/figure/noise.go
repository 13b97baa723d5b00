package figure

import (
	"math"
	"strings"
)

// IsCost tells whether the path is what a run cost the broker, the harness or a service. Only a run that plays alone can say.
func (p Path) IsCost() bool {
	if len(p.steps) == 0 {
		return false
	}
	switch p.leaf {
	case "Harness.cpu", "Harness.cpu_per_delivery", "Harness.max_rss", "Service.cpu":
		return true
	}
	return p.OfBroker()
}

// OfBroker tells whether the path needs the broker's own CPU, memory or disk to be measured.
func (p Path) OfBroker() bool {
	return p.through("broker") && p.leaf != "Broker.nodes" || strings.HasPrefix(p.leaf, "Footprint.")
}

// IsRecovery tells whether the path is the time that a fault's effects took to pass.
func (p Path) IsRecovery() bool { return p.leaf == "Fault.recovery" }

// Noise is how far two runs of one scenario can differ at this path, about this value.
func (p Path) Noise(value float64) float64 {
	switch value = math.Abs(value); {
	case p.IsCost():
		return 0.1 * value
	case p.IsRecovery():
		return 0.3 // one sample
	case p.IsTiming():
		return max(0.02*value, 0.002) // timers fire up to a millisecond late
	default:
		return 0.005 * value
	}
}
