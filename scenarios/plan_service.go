package scenarios

import "time"

// Service is a consumer group that is the user's own program. Of its Consumer, only Name, Queue, Count, Fail and
// Work (the dependency's time) are set: the rest is learnt by watching it.
type Service struct {
	Consumer
	Command      []string          // with placeholders; empty with Listen
	Env          map[string]string // with placeholders
	Dir          string            // the scenario's folder, in which Command runs
	Listen       string            // HOST:PORT at which to wait for a service that the user starts
	Done         Done
	StartTimeout time.Duration // for it to take from its queue
}

// Proof is a kind of evidence that a service has processed a message.
type Proof string

// The proofs.
const (
	ByDependency Proof = "dependency"
	ByLog        Proof = "log"
	ByPublish    Proof = "publish"
	ByAck        Proof = "ack"
)

// Done is what proves that a message was processed.
type Done struct {
	By   Proof
	Text string // of the log line, or the exchange of the publish
}

// Access is what the placeholders in a service's command and environment stand for.
type Access struct {
	URL, Host, Port, VHost, User, Password, Dependency string
}
