package figure

import (
	"slices"
	"strings"

	"dlxbench/result"
)

// Unit is the kind of number that a path names.
type Unit string

// The units.
const (
	UnitSeconds Unit = "seconds"
	UnitRate    Unit = "rate"
	UnitCount   Unit = "count"
	UnitShare   Unit = "share"
	UnitBytes   Unit = "bytes"
	UnitPlain   Unit = "plain"
)

// Unit is the unit of the path's values.
func (p Path) Unit() Unit { return p.unit }

// The traits that an is tag can give a field, and all that lies within it.
const (
	windowed = "windowed" // stored as 0 when there was no window to take it over
	census   = "census"   // final only once the census has finished
	useful   = "useful"   // it measures useful work
	untimed  = "untimed"  // a setting, or what the harness measures of itself
	accrues  = "accrues"  // a count that a longer run would raise
	waited   = "waited"   // a time that includes waits, which a time scale shortens
	cpu      = "cpu"      // the broker's CPU time, of which its metrics give only a part
)

func (p Path) is(trait string) bool { return slices.Contains(p.traits, trait) }

func (p Path) through(field string) bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.index != nil && s.name == field })
}

// IsTiming tells whether the path is a measured time, which a saturated harness distorts.
func (p Path) IsTiming() bool { return p.unit == UnitSeconds && !p.is(untimed) }

// LowerIsWorse tells whether the path measures useful work. More of anything else is a cost, and so is all of poison.
func (p Path) LowerIsWorse() bool {
	return p.is(useful) && !p.through("poison") || p.String() == "latency.count"
}

// LacksKernelTime tells whether the path is a CPU time that the run has only the user's part of.
func (p Path) LacksKernelTime(run *result.Run) bool {
	return p.is(cpu) && run.Broker.Source == result.FromMetrics
}

// inLedger tells whether the path is a count of messages, good or poison.
func (p Path) inLedger() bool { return strings.HasPrefix(p.leaf, "Ledger.") }

// growsWithTime tells whether a run in real time would give the path a higher value than a scaled one.
func (p Path) growsWithTime(run *result.Run) bool {
	if p.unit != UnitSeconds {
		return p.inLedger() || p.is(accrues)
	}
	return p.is(waited) || p.is(cpu) && p.is(accrues) || p.through("latency") && (len(run.Faults) > 0 || p.through("good") && len(run.Delays) > 0)
}
