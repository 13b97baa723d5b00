// Package rabbit holds what depends on the broker's version, for the runner, the judge and the linter alike.
package rabbit

import (
	"fmt"
	"strings"
	"time"
)

// Version is a release, as major*100 + minor.
type Version int

// The releases at which a rule changed. Where none is known, it is taken to be Current.
const (
	V3_13   Version = 313
	V4_0    Version = 400
	V4_3    Version = 403
	Current         = V4_3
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

// CountsNacks tells whether a basic.nack with requeue counts toward a quorum queue's delivery limit, as a basic.reject always does.
func (v Version) CountsNacks() bool { return v < V4_3 }

// DelaysRetries tells whether quorum queues have delayed retry, and with it the header x-acquired-count.
func (v Version) DelaysRetries() bool { return v >= V4_3 }

// DefaultConsumerTimeout is how long a delivery may go unacknowledged unless something sets another time.
const DefaultConsumerTimeout = 30 * time.Minute

// TimesOutConsumers tells whether a queue of this type has a consumer timeout.
func (v Version) TimesOutConsumers(quorum bool) bool { return quorum || v < V4_3 }

// AllowsTransientQueues tells whether, by default, a queue may be neither durable nor exclusive.
func (v Version) AllowsTransientQueues() bool { return v < V4_3 }

// KeepsCopiedDeaths tells whether the broker goes on counting in an x-death that a client republished.
func (v Version) KeepsCopiedDeaths() bool { return v < V4_0 }

// unsupportedKeys are from each queue type's capabilities(). A row holds from one release
// until another, and 0 leaves that end open.
var unsupportedKeys = []struct {
	queue       string
	from, until Version
	keys        string
}{
	{"classic", 309, 0, "max-age stream-max-segment-size-bytes initial-cluster-size"},
	{"classic", 309, 400, "queue-leader-locator"},
	{"classic", 310, 0, "delivery-limit dead-letter-strategy"},
	{"classic", 313, 0, "max-in-memory-length max-in-memory-bytes target-group-size"},
	{"quorum", 0, 0, mirroringKeys + " max-priority queue-mode max-age stream-max-segment-size-bytes initial-cluster-size"},
	{"quorum", 0, 310, "message-ttl queue-leader-locator"},
	{"quorum", 0, 400, "single-active-consumer"},
	{"stream", 0, 0, mirroringKeys + " expires message-ttl dead-letter-exchange dead-letter-routing-key dead-letter-strategy max-length" +
		" max-in-memory-length max-in-memory-bytes max-priority overflow queue-mode delivery-limit target-group-size"},
}

const mirroringKeys = "ha-mode ha-params ha-sync-mode ha-promote-on-shutdown ha-promote-on-failure queue-master-locator"

// UnsupportedPolicyKeys lists the keys that keep a policy off a queue of this type.
func (v Version) UnsupportedPolicyKeys(queueType string) (keys []string) {
	for _, row := range unsupportedKeys {
		if row.queue == queueType && v >= row.from && (row.until == 0 || v < row.until) {
			keys = append(keys, strings.Fields(row.keys)...)
		}
	}
	return keys
}
