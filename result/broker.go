package result

// Broker is what the run was played against.
type Broker struct {
	Version string `json:"version"`
	Nodes   *int   `json:"nodes" unit:"count"` // known only for a broker that dlxbench started
}
