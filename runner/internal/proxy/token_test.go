package proxy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFindTokens(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "[]",
		"dlxtokabcdefghi":                   "[]",
		"dlxtokabcdefgh18 dlxtokABCDEFGHIJ": "[]",
		"/pay?id=dlxtokabcdefgh27x":         "[dlxtokabcdefgh27]",
		"dlxtokbbbbbbbbbb,dlxtokaaaaaaaaaa,dlxtokbbbbbbbbbb": "[dlxtokbbbbbbbbbb dlxtokaaaaaaaaaa]",
	} {
		if got := fmt.Sprintf("%s", FindTokens(nil, []byte(text), prefix)); got != want {
			t.Errorf("%q has %s, not %s", text, got, want)
		}
	}
}

func TestTokensAreFoundHoweverABodyIsSplit(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var text []byte
		var want []Token
		names := rapid.SliceOfN(rapid.StringMatching(`[a-h]{2}`), rapid.IntRange(0, 80).Draw(r, "least"), 100).Draw(r, "names")
		for _, name := range names {
			text = append(text, token(name)+rapid.SampledFrom([]string{"", " ", prefix + "!"}).Draw(r, "between")...)
			if next := Token([]byte(token(name))); !slices.Contains(want, next) {
				want = append(want, next)
			}
		}
		search := tokenSearch{prefix: prefix}
		for len(text) > 0 {
			n := min(rapid.IntRange(0, 50).Draw(r, "piece"), len(text))
			search.scanPiece(text[:n])
			text = text[n:]
		}
		if !slices.Equal(search.found, want) {
			r.Fatalf("found %s, not %s", search.found, want)
		}
	})
}

func TestAHeaderThatIsAbsentOrTooDeepIsNil(t *testing.T) {
	nested := func(depth int) *Message {
		value := []byte{'V'}
		for range depth {
			value = appendLongString([]byte{'A'}, value)
		}
		return &Message{headers: slices.Concat([]byte("\x01a"), value, []byte("\x01bt\x01"))}
	}
	if got := fmt.Sprint(nested(10).Headers().Get("a").Decode()); got != strings.Repeat("[", 10)+"<nil>"+strings.Repeat("]", 10) {
		t.Errorf("a is %s", got)
	}
	if m := nested(1000); m.Headers().Get("a").Decode() != nil || m.Headers().Get("b").Decode() != true || m.Headers().Get("c").Decode() != nil {
		t.Errorf("a, b and c are %v, %v and %v", m.Headers().Get("a").Decode(), m.Headers().Get("b").Decode(), m.Headers().Get("c").Decode())
	}
}
