// Package proxy stands between a service and its broker. It forwards AMQP 0-9-1 as it is, apart from the login and
// the virtual host, and tells a watcher what passes. It knows nothing of scenarios or of the ledger.
package proxy

import amqp "github.com/rabbitmq/amqp091-go"

// Watcher follows one connection. Its calls, and those on what it returns, never overlap, and come before the
// frames that they tell of are forwarded. A Message is valid only during the call.
type Watcher interface {
	// Declared tells of a declare, binding or deletion that the broker has accepted, or that asked for no answer.
	Declared(Declaration)
	// Taking tells of a new consumer, or of the first basic.get from a queue on a channel.
	Taking(Subscription)
	// Left tells that what Taking told of has ended: by a cancel from either side, or with its channel.
	Left(Subscription)
	// Delivered returns nil for a message that is not followed. With autoAck, the Receipt is not used.
	Delivered(m *Message, queue string, autoAck bool) (Receipt, Verdict)
	// Published returns nil for a publish whose answer is not wanted. In a transaction it is called at the commit,
	// whose answer stands for a confirm. The Promise is used only if confirmed is true.
	Published(m *Message, confirmed bool) (Promise, Verdict)
	Returned(m *Message)
	// Refused tells that the broker has closed a channel or the connection.
	Refused(code int, text string)
	// Closed is the last call.
	Closed()
}

// Receipt is a delivery that awaits its settlement. Exactly one of its methods is called, once, unless Settled
// returns CutBefore: Abandoned then follows.
type Receipt interface {
	// Settled is called for each delivery that a frame settles. In a transaction it is called at the commit.
	Settled(Settlement) Verdict
	// Abandoned tells that its channel has ended, or that basic.recover has returned it.
	Abandoned()
}

// Promise is a publish that awaits the broker's word. Exactly one of its methods is called, once.
type Promise interface {
	Answered(accepted bool) Verdict
	Unanswered()
}

// Verdict is what the proxy does with the frames that it has told of.
type Verdict int

// The verdicts.
const (
	Pass      Verdict = iota
	CutAfter          // they are forwarded, and then the connection is dropped
	CutBefore         // what came before them is forwarded, and then the connection is dropped
	Withhold          // for a publish: it is not forwarded and never answered, and the connection goes on
)

// Settlement is a service's answer to a delivery.
type Settlement struct {
	Method  string // ack, nack or reject
	Requeue bool
	Commit  Commit
}

// Commit is the same for all that one tx.commit puts into effect, and 0 outside a transaction.
type Commit uint64

// Subscription is one way in which a connection takes from a queue.
type Subscription struct {
	Queue    string
	Prefetch int // 0 for no limit
	AutoAck  bool
	Polls    bool
}

// Declaration is a change to the topology.
type Declaration struct {
	Method                         DeclareMethod
	Name                           string // of the queue or exchange; of a binding's destination
	Type                           string // of an exchange
	Source, Key                    string // of a binding
	Durable, Exclusive, AutoDelete bool
	Arguments                      amqp.Table
}

// DeclareMethod is the AMQP method of a Declaration.
type DeclareMethod string

// The methods. A passive declare is none.
const (
	QueueDeclare    DeclareMethod = "queue.declare"
	QueueBind       DeclareMethod = "queue.bind"
	QueueUnbind     DeclareMethod = "queue.unbind"
	QueueDelete     DeclareMethod = "queue.delete"
	ExchangeDeclare DeclareMethod = "exchange.declare"
	ExchangeBind    DeclareMethod = "exchange.bind"
	ExchangeUnbind  DeclareMethod = "exchange.unbind"
	ExchangeDelete  DeclareMethod = "exchange.delete"
)

// Message is a delivery, a publish or a return.
type Message struct {
	Exchange, Key string
	Redelivered   bool
	Persistent    bool
	Expiration    string
	// Tokens are the different ones in its properties, then in its body. A delivery has only the first.
	Tokens []Token
	Commit Commit

	headers []byte // the table as it is on the wire, without its length
}

// TokenSize is the length of a Token, which starts with the proxy's TokenPrefix.
const TokenSize = 16

// Token is the text by which a message is known.
type Token [TokenSize]byte
