package result

// Rank is a variant's place in the recommendation. Variants that tie share a rank.
type Rank struct {
	Variant string `json:"variant"`
	Rank    int    `json:"rank"` // from 1
	Why     string `json:"why"`
	// HoldsUpTo is, in a sweep over a rate, the highest value that held with all below it; 0 if none did.
	HoldsUpTo *float64 `json:"holds_up_to,omitempty"`
}
