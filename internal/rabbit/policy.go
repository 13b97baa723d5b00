package rabbit

import "strings"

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
