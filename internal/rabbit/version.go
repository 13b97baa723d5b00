// Package rabbit holds what depends on the broker's version, for the runner, the judge and the linter alike.
package rabbit

import "fmt"

// Version is a release, as major*100 + minor.
type Version int

// The releases at which a rule changed. Where none is known, it is taken to be Current.
const (
	V3_13   Version = 313
	V4_0    Version = 400
	Current         = V4_0
)

// ParseVersion reads one such as 4.2.5; for anything else it gives Current and false.
func ParseVersion(text string) (_ Version, known bool) {
	var major, minor int
	if _, err := fmt.Sscanf(text, "%d.%d", &major, &minor); err != nil {
		return Current, false
	}
	return Version(major*100 + minor), true
}

// DefaultDeliveryLimit is that of a quorum queue which sets none, since 4.0.
const DefaultDeliveryLimit = 20

// DeliveryLimit is how often a queue takes a message back, given its own setting; false if there is no limit.
func (v Version) DeliveryLimit(quorum bool, own *int64) (limit int64, limited bool) {
	if own != nil {
		return *own, *own >= 0
	}
	return DefaultDeliveryLimit, quorum && v >= V4_0
}

// KeepsCopiedDeaths tells whether the broker goes on counting in an x-death that a client republished.
func (v Version) KeepsCopiedDeaths() bool { return v < V4_0 }
