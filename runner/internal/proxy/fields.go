package proxy

import (
	"encoding/binary"
	"math"

	"dlxbench/runner/internal/field"

	amqp "github.com/rabbitmq/amqp091-go"
)

// fields reads AMQP's types in place. Past the end it gives zeros and sets bad, so that a caller checks once.
type fields struct {
	rest []byte
	bad  bool
}

func (f *fields) fail() { f.rest, f.bad = nil, true }

func (f *fields) take(n uint32) []byte {
	if int64(n) > int64(len(f.rest)) {
		f.fail()
		return nil
	}
	taken := f.rest[:n]
	f.rest = f.rest[n:]
	return taken
}

func (f *fields) number(size uint32) (n uint64) {
	for _, b := range f.take(size) {
		n = n<<8 | uint64(b)
	}
	return n
}

func (f *fields) octet() byte         { return byte(f.number(1)) }
func (f *fields) short() uint16       { return uint16(f.number(2)) }
func (f *fields) long() uint32        { return uint32(f.number(4)) }
func (f *fields) longLong() uint64    { return f.number(8) }
func (f *fields) shortString() []byte { return f.take(uint32(f.octet())) }
func (f *fields) longString() []byte  { return f.take(f.long()) }
func (f *fields) name() string        { return string(f.shortString()) }

// bits reads the flags that share an octet, in the order of the specification.
func (f *fields) bits() (set [5]bool) {
	octet := f.octet()
	for i := range set {
		set[i] = octet>>i&1 == 1
	}
	return set
}

// arguments reads a table with its length. An empty one is nil.
func (f *fields) arguments() amqp.Table {
	entries := field.Table(f.longString())
	if entries == "" {
		return nil
	}
	table, ok := entries.Decode()
	f.bad = f.bad || !ok
	return table
}

func appendShortString(to []byte, text string) []byte {
	text = text[:min(len(text), math.MaxUint8)]
	return append(append(to, byte(len(text))), text...)
}

func appendLongString[T string | []byte](to []byte, text T) []byte {
	return append(binary.BigEndian.AppendUint32(to, uint32(len(text))), text...)
}
