package scenarios

// Limits on a whole file. Those on a single key are in its tag in document.go.
const (
	maxFileBytes = 8 << 20
	maxNesting   = 32
	maxValues    = 1_000_000 // with aliases written out
	maxVariants  = 256
	maxNameBytes = 200
	maxKeyBytes  = 255 // an AMQP short string
	maxQueues    = 10_000
	maxFaults    = 1000 // counting repeats
	maxSteps     = 1000
	maxTimeScale = 1_000_000
	maxRate      = 100_000_000
)
