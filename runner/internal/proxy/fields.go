package proxy

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// maxDepth bounds the nesting of tables and arrays, and so the stack.
const maxDepth = 64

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
	entries := fields{rest: f.longString()}
	if len(entries.rest) == 0 {
		return nil
	}
	table := entries.table(0)
	f.bad = f.bad || entries.bad
	return table
}

// table reads all that is left as the entries of a table.
func (f *fields) table(depth int) amqp.Table {
	table := amqp.Table{}
	for len(f.rest) > 0 {
		name := f.name()
		table[name] = f.value(depth)
	}
	return table
}

// rawValue passes over a value of a table or an array, and returns its type and its bytes.
func (f *fields) rawValue() (kind byte, raw []byte) {
	switch kind = f.octet(); kind {
	case 'V':
	case 't', 'b', 'B':
		raw = f.take(1)
	case 's', 'u':
		raw = f.take(2)
	case 'I', 'i', 'f':
		raw = f.take(4)
	case 'D':
		raw = f.take(5)
	case 'l', 'L', 'd', 'T':
		raw = f.take(8)
	case 'S', 'x', 'A', 'F':
		raw = f.longString()
	default:
		f.fail()
	}
	return kind, raw
}

func (f *fields) value(depth int) any {
	kind, raw := f.rawValue()
	inner := fields{rest: raw}
	if depth < maxDepth {
		if value := inner.decode(kind, depth+1); !inner.bad {
			return value
		}
	}
	f.fail()
	return nil
}

// decode gives all that is left as one value, of the type that amqp091-go gives it.
func (f *fields) decode(kind byte, depth int) any {
	switch kind {
	case 't':
		return f.octet() != 0
	case 'b':
		return int8(f.octet())
	case 'B':
		return f.octet()
	case 's':
		return int16(f.short())
	case 'u':
		return f.short()
	case 'I':
		return int32(f.long())
	case 'i':
		return f.long()
	case 'l', 'L':
		return int64(f.longLong())
	case 'f':
		return math.Float32frombits(f.long())
	case 'd':
		return math.Float64frombits(f.longLong())
	case 'D':
		return amqp.Decimal{Scale: f.octet(), Value: int32(f.long())}
	case 'T':
		return time.Unix(int64(f.longLong()), 0)
	case 'S':
		return string(f.rest)
	case 'x':
		return slices.Clone(f.rest)
	case 'F':
		return f.table(depth)
	case 'A':
		array := []any{}
		for len(f.rest) > 0 {
			array = append(array, f.value(depth))
		}
		return array
	}
	return nil
}

// lookUp decodes one value of a table, and only passes over those before it.
func lookUp(table []byte, name string) any {
	for entries := (fields{rest: table}); len(entries.rest) > 0; entries.rawValue() {
		if string(entries.shortString()) == name {
			return entries.value(0)
		}
	}
	return nil
}

func appendShortString(to []byte, text string) []byte {
	text = text[:min(len(text), math.MaxUint8)]
	return append(append(to, byte(len(text))), text...)
}

func appendLongString[T string | []byte](to []byte, text T) []byte {
	return append(binary.BigEndian.AppendUint32(to, uint32(len(text))), text...)
}
