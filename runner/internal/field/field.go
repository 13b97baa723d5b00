// Package field reads AMQP's tables where they lie, without decoding what nobody asks for, and edits them.
// What is malformed reads as absent.
package field

import (
	"iter"
)

// Table is the encoded entries of a table, without its length.
type Table string

// Value is one of a table or an array. The zero Value is one that is absent.
type Value struct {
	kind byte
	raw  string
}

const (
	unknown  = 0xFF
	prefixed = 0xFE // its length comes first
)

var sizes = func() (sizes [256]byte) {
	for kind := range sizes {
		sizes[kind] = unknown
	}
	for size, kinds := range map[byte]string{0: "V", 1: "tbB", 2: "su", 4: "Iif", 5: "D", 8: "lLdT", prefixed: "SxAF"} {
		for _, kind := range kinds {
			sizes[kind] = size
		}
	}
	return sizes
}()

func unsigned(raw string) (n uint64) {
	for i := range len(raw) {
		n = n<<8 | uint64(raw[i])
	}
	return n
}

// cutValue returns the zero Value if data does not start with a whole one.
func cutValue(data string) (v Value, rest string) {
	if data == "" {
		return Value{}, ""
	}
	kind, size := data[0], uint64(sizes[data[0]])
	switch data = data[1:]; {
	case size == prefixed && len(data) >= 4:
		size, data = unsigned(data[:4]), data[4:]
	case size >= prefixed:
		return Value{}, ""
	}
	if size > uint64(len(data)) {
		return Value{}, ""
	}
	return Value{kind, data[:size]}, data[size:]
}

// cut returns the zero Value if the table does not start with a whole entry.
func (t Table) cut() (name string, v Value, rest Table) {
	if t == "" || int(t[0]) >= len(t) {
		return "", Value{}, ""
	}
	end := 1 + int(t[0])
	v, after := cutValue(string(t[end:]))
	return string(t[1:end]), v, Table(after)
}

// All yields the entries, and for one that is malformed a last, absent value.
func (t Table) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for t != "" {
			name, v, rest := t.cut()
			if t = rest; !yield(name, v) {
				return
			}
		}
	}
}

// Get is the first value of that name.
func (t Table) Get(name string) Value {
	for key, v := range t.All() {
		if key == name {
			return v
		}
	}
	return Value{}
}

// Exists is false for a value that is absent.
func (v Value) Exists() bool { return v.kind != 0 }

// Text returns false for a value that is none.
func (v Value) Text() (string, bool) {
	if v.kind != 'S' {
		return "", false
	}
	return v.raw, true
}

// String is "" for a value that is no text.
func (v Value) String() string {
	text, _ := v.Text()
	return text
}

// Integer reads a number that brokers write in different widths; anything else is 0.
func (v Value) Integer() int64 {
	switch v.kind {
	case 'b', 's', 'I', 'l', 'L':
		unused := 64 - 8*len(v.raw)
		return int64(unsigned(v.raw)) << unused >> unused
	default:
		return 0
	}
}

// Table is empty for a value that is none.
func (v Value) Table() Table {
	if v.kind != 'F' {
		return ""
	}
	return Table(v.raw)
}

// Items yields those of an array, and for one that is malformed a last, absent value.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for rest := v.raw; v.kind == 'A' && rest != ""; {
			var item Value
			if item, rest = cutValue(rest); !yield(item) {
				return
			}
		}
	}
}

// First is absent unless the value is an array with items.
func (v Value) First() Value {
	for item := range v.Items() {
		return item
	}
	return Value{}
}
