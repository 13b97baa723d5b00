package result

// Sweep is the value that one path of the scenario had in a run.
type Sweep struct {
	Path   string   `json:"path"`
	Value  string   `json:"value"`                         // as typed
	Number *float64 `json:"number,omitempty" unit:"plain"` // the value before any time scale, if it is a quantity
}
