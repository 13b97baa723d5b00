package link

import "encoding/binary"

// shortener gives the client only the start of each body, since it would copy the rest twice for nothing.
// It does so once the whole body has arrived. The connection must have one channel, so that bodies never mix.
type shortener struct {
	keep  int
	left  int64  // of the body, after the frame under way
	frame []byte // the start of the body's first frame
}

// announce changes the size in a content header frame.
func (s *shortener) announce(header []byte) {
	if s.frame = s.frame[:0]; len(header) >= bodySizeAt+8 {
		s.left = int64(binary.BigEndian.Uint64(header[bodySizeAt:]))
		binary.BigEndian.PutUint64(header[bodySizeAt:], uint64(min(s.left, int64(s.keep))))
	}
}

func (s *shortener) begin(payload int) { s.left -= int64(payload) }

// take is for the next bytes of a body frame. A broker fills each frame before it starts another, and none is smaller than keep.
func (s *shortener) take(out, data []byte, endsFrame bool) []byte {
	s.frame = append(s.frame, data[:min(len(data), frameHead+s.keep-len(s.frame))]...)
	if !endsFrame || s.left > 0 {
		return out
	}
	kept := min(int(binary.BigEndian.Uint32(s.frame[3:])), s.keep)
	out = binary.BigEndian.AppendUint32(append(out, s.frame[:3]...), uint32(kept))
	return append(append(out, s.frame[frameHead:frameHead+kept]...), frameEnd)
}
