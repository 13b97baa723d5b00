package scenarios

import "time"

// FaultKind is one way to break something.
type FaultKind string

// The faults.
const (
	ConsumerCrash    FaultKind = "consumer-crash"    // For: how long they stay down
	ConsumerStop     FaultKind = "consumer-stop"     // SIGTERM to a service; For: how long it stays down
	CrashPoint       FaultKind = "crash-point"       // armed at At; kills a service when a message on Path reaches Point
	ChannelClose     FaultKind = "channel-close"     // of a service's channels
	ConsumerPause    FaultKind = "consumer-pause"    // handlers stop; connections stay
	ConsumerSlow     FaultKind = "consumer-slow"     // each attempt takes Work
	DependencyOutage FaultKind = "dependency-outage" // every attempt fails
	ConnectionCut    FaultKind = "connection-cut"    // For: how long new connections fail
	NetworkStall     FaultKind = "network-stall"     // no byte moves
	NetworkDelay     FaultKind = "network-delay"     // Delay is added in each direction
	BrokerKill       FaultKind = "broker-kill"       // For: how long until it is started again
	BrokerRestart    FaultKind = "broker-restart"    // as broker-kill, after an orderly stop
	BrokerFreeze     FaultKind = "broker-freeze"
	MemoryAlarm      FaultKind = "memory-alarm"
	Exec             FaultKind = "exec" // Command at At, Undo after For
)

// OnBroker tells whether the fault needs a broker that dlxbench started.
func (k FaultKind) OnBroker() bool {
	return k == BrokerKill || k == BrokerRestart || k == BrokerFreeze || k == MemoryAlarm
}

// Fault begins At and is undone after For. With Every, which is longer than For, it
// repeats for as long as publishers send.
type Fault struct {
	Do             FaultKind
	At, For, Every time.Duration
	// Group is the publisher, consumer or service group of a client fault; "" for all that the fault can apply to.
	Group string
	// A broker fault hits the leader of the quorum queue LeaderOf if that is set, else Node, counted from 1.
	Node     int
	LeaderOf string

	Work          time.Duration // the mean, if Spread is set
	Spread        Spread
	Delay         time.Duration
	Command, Undo []string

	Path    MessagePath
	Point   Point
	Attempt int // from 1; 0 for any
}

// MessagePath is what becomes of an attempt at a message.
type MessagePath string

// The paths.
const (
	SuccessPath MessagePath = "success"
	RetryPath   MessagePath = "retry"
	ParkPath    MessagePath = "park"
	// RedeliveryPath is that of a message which a crash has returned, until the service makes an attempt on it.
	RedeliveryPath MessagePath = "redelivery"
)

// Point is a step in a service's handling of a message.
type Point string

// The points.
const (
	AfterDelivery   Point = "delivery"
	InDependency    Point = "dependency"
	BeforeAck       Point = "before-ack"
	AfterAck        Point = "after-ack"
	BeforeReject    Point = "before-reject"
	AfterReject     Point = "after-reject"
	BeforePublish   Point = "before-publish"
	AfterPublish    Point = "after-publish"
	WithheldPublish Point = "withheld-publish" // the publish and its confirm are held back, as by a failing connection
)

// Replay shovels what a queue holds at At to a target, at a fixed rate.
type Replay struct {
	Name        string
	From        string
	To          Target
	At          time.Duration
	Rate        float64 // a second
	CopyHeaders bool    // by default they are dropped, so that retry counters start again
}
