package result

// Fate is one of the seven ends that a message can meet, with the number that met it.
type Fate struct {
	Name  string
	Count int64
}

var fateMeanings = map[string]string{
	"processed": "a handler succeeded",
	"parked":    "kept in a dead-letter queue",
	"pending":   "still in a work or wait queue at the end",
	"dropped":   "discarded as the scenario asks, or poison that a service threw away",
	"refused":   "the broker returned or nacked its publish, so it was never queued",
	"unknown":   "not found, but not shown to be lost: it was never confirmed, the broker may still hold it, or the evidence is incomplete",
	"lost":      "accepted by the broker, and found nowhere",
}

// Meaning defines the fate for the reader of a report.
func (f Fate) Meaning() string { return fateMeanings[f.Name] }

// Fates lists the ledger in the order in which a message takes the first that fits.
func (m Ledger) Fates() []Fate {
	return []Fate{
		{"processed", m.Processed}, {"parked", m.Parked}, {"pending", m.Pending}, {"dropped", m.Dropped},
		{"refused", m.Refused}, {"unknown", m.Unknown}, {"lost", m.Lost},
	}
}

// Add counts another ledger's messages in.
func (m *Ledger) Add(o Ledger) {
	*m = Ledger{
		m.Published + o.Published, m.Processed + o.Processed, m.Parked + o.Parked, m.Pending + o.Pending, m.Dropped + o.Dropped,
		m.Refused + o.Refused, m.Unknown + o.Unknown, m.Lost + o.Lost, m.Duplicates + o.Duplicates,
	}
}

// NotProcessed counts the messages that met any fate but the first.
func (m Ledger) NotProcessed() int64 { return m.Published - m.Processed }

// Discarded counts the messages that are gone, whether or not that was asked for.
func (m Ledger) Discarded() int64 { return m.Dropped + m.Lost }
