package result

// Fate is one of the seven ends that a message can meet, with the number that met it.
type Fate struct {
	Name  string
	Count int64
}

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
