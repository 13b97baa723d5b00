package field

import (
	"math"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// maxDepth bounds the nesting of tables and arrays, and so the stack.
const maxDepth = 64

// Decode gives the table as amqp091-go would, or false if any of it is malformed.
func (t Table) Decode() (amqp.Table, bool) { return t.decode(0) }

func (t Table) decode(depth int) (table amqp.Table, ok bool) {
	table = amqp.Table{}
	for name, v := range t.All() {
		if table[name], ok = v.decode(depth); !ok {
			return nil, false
		}
	}
	return table, true
}

// Decode gives the value as amqp091-go would, or nil if it is absent or malformed.
func (v Value) Decode() any {
	if value, ok := v.decode(0); ok {
		return value
	}
	return nil
}

func (v Value) decode(depth int) (value any, ok bool) {
	switch {
	case !v.Exists() || depth >= maxDepth:
		return nil, false
	case v.kind == 'F':
		return v.Table().decode(depth + 1)
	case v.kind != 'A':
		return v.scalar(), true
	}
	array := []any{}
	for item := range v.Items() {
		if value, ok = item.decode(depth + 1); !ok {
			return nil, false
		}
		array = append(array, value)
	}
	return array, true
}

func (v Value) scalar() any {
	switch v.kind {
	case 'S':
		return v.raw
	case 'x':
		return []byte(v.raw)
	case 'D':
		return amqp.Decimal{Scale: v.raw[0], Value: int32(unsigned(v.raw[1:]))}
	}
	switch n := unsigned(v.raw); v.kind {
	case 't':
		return n != 0
	case 'b':
		return int8(n)
	case 'B':
		return byte(n)
	case 's':
		return int16(n)
	case 'u':
		return uint16(n)
	case 'I':
		return int32(n)
	case 'i':
		return uint32(n)
	case 'l', 'L':
		return int64(n)
	case 'f':
		return math.Float32frombits(uint32(n))
	case 'd':
		return math.Float64frombits(n)
	case 'T':
		return time.Unix(int64(n), 0)
	default:
		return nil
	}
}
