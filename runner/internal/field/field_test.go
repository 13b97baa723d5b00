package field

import (
	"reflect"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"pgregory.net/rapid"
)

func TestADraftReplacesAnEntryAndKeepsTheRest(t *testing.T) {
	var d Draft
	d.Reset("\x01ab\xfe" + "\x01nI\x00\x00\x00\x07" + "\x01zA\x00\x00\x00\x02t\x01")
	d.SetInteger("n", -8)
	d.SetText("id", []byte("x1"))
	got, ok := Table(d).Decode()
	if want := (amqp.Table{"a": int8(-2), "z": []any{true}, "n": int64(-8), "id": "x1"}); !ok || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
	if a, n := Table(d).Get("a").Integer(), Table(d).Get("n").Integer(); a != -2 || n != -8 {
		t.Errorf("a is %d and n is %d", a, n)
	}
}

func TestATableThatIsCutShortHasOnlyItsWholeEntries(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var d Draft
		d.SetInteger("n", 5)
		first := len(d)
		d.SetText("text", rapid.SliceOf(rapid.Byte()).Draw(t, "text"))
		cut := Table(d[:rapid.IntRange(1, len(d)-1).Draw(t, "cut")])
		if _, ok := cut.Decode(); ok != (len(cut) == first) || cut.Get("text").Exists() || cut.Get("n").Exists() != (len(cut) >= first) {
			t.Fatalf("%q decodes: %v", cut, ok)
		}
	})
}
