package result

// Fate is one of the seven ends that a message can meet, with the number that met it.
type Fate struct {
	Name  string
	Count int64
}

// Fates lists the ledger in the order in which a message takes the first that fits.
func (m Messages) Fates() []Fate {
	return []Fate{
		{"processed", m.Processed}, {"parked", m.Parked}, {"pending", m.Pending}, {"dropped", m.Dropped},
		{"refused", m.Refused}, {"unknown", m.Unknown}, {"lost", m.Lost},
	}
}
