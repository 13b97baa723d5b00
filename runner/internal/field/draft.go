package field

import (
	"encoding/binary"
	"unsafe"
)

// Draft is a table that is being edited.
type Draft []byte

// Reset makes it a copy of a table, in the room that it has.
func (d *Draft) Reset(from Table) { *d = append((*d)[:0], from...) }

// SetInteger gives an entry 64 bits, since a count in fewer could wrap.
func (d *Draft) SetInteger(name string, n int64) {
	*d = binary.BigEndian.AppendUint64(d.begin(name, 'l'), uint64(n))
}

// SetText sets an entry to a long string.
func (d *Draft) SetText(name string, text []byte) {
	*d = append(binary.BigEndian.AppendUint32(d.begin(name, 'S'), uint32(len(text))), text...)
}

// begin takes out any entry of that name, and starts one at the end.
func (d Draft) begin(name string, kind byte) Draft {
	// The view is not used once the bytes have changed.
	for rest := Table(unsafe.String(unsafe.SliceData(d), len(d))); rest != ""; {
		key, _, after := rest.cut()
		if key == name {
			d = append(d[:len(d)-len(rest)], d[len(d)-len(after):]...)
			break
		}
		rest = after
	}
	return append(append(append(d, byte(len(name))), name...), kind)
}
