package proxy

import "fmt"

// method is a class in the high half, and a method of that class in the low half.
type method uint32

// The methods that the proxy reads or writes. All others pass unread.
const (
	connectionStart   method = 10<<16 | 10
	connectionStartOk method = 10<<16 | 11
	connectionTune    method = 10<<16 | 30
	connectionTuneOk  method = 10<<16 | 31
	connectionOpen    method = 10<<16 | 40
	connectionOpenOk  method = 10<<16 | 41
	connectionClose   method = 10<<16 | 50
	updateSecret      method = 10<<16 | 70
	updateSecretOk    method = 10<<16 | 71

	channelOpen    method = 20<<16 | 10
	channelClose   method = 20<<16 | 40
	channelCloseOk method = 20<<16 | 41

	exchangeDeclare  method = 40<<16 | 10
	exchangeDelete   method = 40<<16 | 20
	exchangeBind     method = 40<<16 | 30
	exchangeUnbind   method = 40<<16 | 40
	exchangeUnbindOk method = 40<<16 | 51

	queueDeclare method = 50<<16 | 10
	queueBind    method = 50<<16 | 20
	queueDelete  method = 50<<16 | 40
	queueUnbind  method = 50<<16 | 50

	basicQos          method = 60<<16 | 10
	basicConsume      method = 60<<16 | 20
	basicCancel       method = 60<<16 | 30
	basicPublish      method = 60<<16 | 40
	basicReturn       method = 60<<16 | 50
	basicDeliver      method = 60<<16 | 60
	basicGet          method = 60<<16 | 70
	basicGetOk        method = 60<<16 | 71
	basicGetEmpty     method = 60<<16 | 72
	basicAck          method = 60<<16 | 80
	basicReject       method = 60<<16 | 90
	basicRecoverAsync method = 60<<16 | 100
	basicRecover      method = 60<<16 | 110
	basicNack         method = 60<<16 | 120

	confirmSelect method = 85<<16 | 10

	txSelect   method = 90<<16 | 10
	txCommit   method = 90<<16 | 20
	txRollback method = 90<<16 | 30
)

// ok is the method by which the broker accepts m.
func (m method) ok() method {
	if m == exchangeUnbind {
		return exchangeUnbindOk
	}
	return m + 1
}

func (m method) hasContent() bool {
	return m == basicPublish || m == basicDeliver || m == basicGetOk || m == basicReturn
}

func (m method) String() string { return fmt.Sprintf("method %d.%d", m>>16, m&0xFFFF) }

func (m method) malformed() error {
	return violated(syntaxError, "%v with arguments that cannot be read", m)
}
