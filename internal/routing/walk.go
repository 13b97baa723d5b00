package routing

// Visit is a message at one exchange.
type Visit struct {
	*Exchange
	Matched []*Targets
	Sure    bool // false from an alternate on that only some of the messages take
}

// Onward is how a walk goes on from an exchange.
type Onward int

// The ways on.
const (
	Follow  Onward = iota
	InDoubt        // more may match than is known, so the alternate is not sure to be asked
	Stop
)

// Walk takes a message through the exchanges as the broker does: to each once, nearest first, and
// to an alternate if no binding matches. With pattern, the label's key stands for all that fit it.
func (t *Topology) Walk(exchange string, label Label, pattern bool, visit func(Visit) Onward) {
	type stop struct {
		name string
		sure bool
	}
	seen := map[stop]bool{}
	for pending := []stop{{exchange, true}}; len(pending) > 0; pending = pending[1:] {
		at, e := pending[0], t.exchanges[pending[0].name]
		if e == nil || seen[at] {
			continue
		}
		seen[at] = true
		matched := e.match(label, pattern)
		onward := visit(Visit{e, matched, at.sure})
		if onward == Stop {
			continue
		}
		for _, targets := range matched {
			for _, name := range targets.Exchanges {
				pending = append(pending, stop{name, at.sure})
			}
		}
		if len(matched) == 0 && e.Alternate != "" {
			pending = append(pending, stop{e.Alternate, at.sure && onward == Follow})
		}
	}
}
