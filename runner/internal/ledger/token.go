package ledger

import (
	"strings"

	"dlxbench/internal/idmap"
)

// A token is a prefix that is the run's own, and then a message's group and number in tokenDigits.
const (
	TokenSize       = 16
	TokenPrefixSize = 6
	tokenDigits     = "abcdefghijklmnopqrstuvwxyz234567"
)

// Token stands for a marker where a message must be text, or its body may be rewritten.
type Token = [TokenSize]byte

// Tokens keeps the markers that a run's tokens stand for.
type Tokens struct {
	Prefix string
	// Done tells whether a message has been processed and has no copies. Its marker can then be forgotten.
	Done    func(ID) bool
	markers idmap.Map[ID, Marker] // by the first copy
}

// Issue gives a message's token, which from now on stands for this marker.
func (t *Tokens) Issue(m Marker) (token Token) {
	first := m.ID.WithCopy(0)
	part := t.markers.Lock(first)
	if earlier, known := part.Values[first]; known {
		// Its copies share the token, so what is true of only one is not kept here.
		if m.ID = earlier.ID; m.ID.Copy() == AnyCopy {
			m.Stripped = false
		}
	}
	m.Round = issued
	part.Values[first] = m
	part.Unlock()
	copy(token[:], t.Prefix)
	for i, rest := TokenSize-1, uint64(m.ID.Group())<<numberBits|uint64(m.ID.Number()); i >= TokenPrefixSize; i, rest = i-1, rest>>5 {
		token[i] = tokenDigits[rest&31]
	}
	return token
}

// Marker returns false for a text that the run did not issue. Its Round is always 0, since a token does not change.
func (t *Tokens) Marker(token string) (Marker, bool) {
	if len(token) != TokenSize || !strings.HasPrefix(token, t.Prefix) {
		return Marker{}, false
	}
	var word uint64
	for _, digit := range []byte(token[TokenPrefixSize:]) {
		value := strings.IndexByte(tokenDigits, digit)
		if value < 0 {
			return Marker{}, false
		}
		word = word<<5 | uint64(value)
	}
	id := NewID(int(word>>numberBits), 0, int64(word&(1<<numberBits-1)))
	m := t.markers.Get(id)
	if m.Round == 0 {
		return Marker{ID: id}, t.Done(id) // a duplicate is not timed
	}
	m.Round = 0
	return m, true
}

// The Round of a kept marker counts the sweeps since it was issued, up to leftAlone: asking about an old one would open its page.
const (
	issued    = 1
	leftAlone = 30
	foundDone = leftAlone + 1
)

// Sweep forgets the markers of messages that were done at the last sweep too, since a success can be taken back for a moment.
func (t *Tokens) Sweep() {
	for part := range t.markers.Shards() {
		for id, m := range part {
			switch {
			case m.Round == leftAlone:
				continue
			case !t.Done(id):
				m.Round = m.Round%foundDone + 1
			case m.Round == foundDone:
				delete(part, id)
				continue
			default:
				m.Round = foundDone
			}
			part[id] = m
		}
	}
}

// Find gives the marker of the first token in a text.
func (t *Tokens) Find(text string) (Marker, bool) {
	for {
		at := strings.Index(text, t.Prefix)
		if at < 0 {
			return Marker{}, false
		}
		if m, issued := t.Marker(text[at:min(at+TokenSize, len(text))]); issued {
			return m, true
		}
		text = text[at+1:]
	}
}
