package scenarios

import (
	"reflect"
	"slices"
	"time"
)

// Limits on a whole file. Those on a single key are in its tag in document.go.
const (
	maxFileBytes = 8 << 20
	maxNesting   = 32
	maxValues    = 1_000_000 // with aliases written out
	maxTextBytes = 64 << 20  // likewise
	maxVariants  = 256
	maxQueues    = 10_000
	maxFaults    = 1000 // counting repeats
	maxSteps     = 1000
	maxRate      = 100_000_000
)

// Limits that a program which writes scenarios must also keep to.
const (
	MaxNameBytes = 200
	MaxKeyBytes  = 255 // an AMQP short string
	MaxTimeScale = 1_000_000
	MaxDuration  = 365 * 24 * time.Hour
)

// QueueKeyLimit is the greatest value of a queue's key that has a range, such as max_length.
func QueueKeyLimit(key string) int64 {
	keys, fields := keyedFields(reflect.TypeFor[queueDoc]())
	_, greatest, _ := field{key, fields[slices.Index(keys, key)].Tag}.bounds()
	return greatest
}
