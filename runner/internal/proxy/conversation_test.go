package proxy

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func forwards(t *testing.T, got []byte, want ...[]byte) {
	t.Helper()
	if !bytes.Equal(got, slices.Concat(want...)) {
		t.Fatalf("forwarded\n%q\nand not\n%q", got, slices.Concat(want...))
	}
}

func TestConfirmsKeepTheClientsNumbersAfterAWithhold(t *testing.T) {
	k := newTalk(map[string]Verdict{"published b": Withhold, "answered e true": CutAfter})
	k.say(k.up, opening(1), call(1, confirmSelect, noBits))
	out, _ := k.say(k.up, published(1, "a"), published(1, "b"), published(1, "c"), published(1, "d"), published(1, "e"))
	forwards(t, out, published(1, "a"), published(1, "c"), published(1, "d"), published(1, "e"))
	out, cut := k.say(k.down, call(1, basicNack, uint64(3), noBits), call(1, basicAck, uint64(4), true), heartbeat)
	forwards(t, out, call(1, basicNack, uint64(4), noBits),
		call(1, basicAck, uint64(1), false), call(1, basicAck, uint64(3), false), call(1, basicAck, uint64(5), false))
	if !cut {
		t.Error("the connection goes on")
	}
	k.conversation.endChannels()
	k.expect(t, "published a", "published b", "published c", "published d", "published e",
		"answered d false", "answered a true", "answered c true", "answered e true", "unanswered b")
}

func TestInterleavedContentIsFollowed(t *testing.T) {
	k := newTalk(nil)
	k.say(k.up, opening(1), opening(2))
	start, unknown := slices.Concat(publishing(1), header(1, TokenSize), body(1, token("a")[:9])), call(2, 77<<16|1, "?")
	out, _ := k.say(k.up, start, heartbeat, published(2, "b"), unknown, body(1, token("a")[9:]))
	forwards(t, out, heartbeat, published(2, "b"), unknown, start, body(1, token("a")[9:]))
	k.expect(t, "published b", "published a")
}

func TestNamesThatTheBrokerMakesAreLearnt(t *testing.T) {
	k := newTalk(nil)
	const noWait = byte(8)
	k.say(k.up, opening(1), call(1, queueDeclare, reserved, "", noBits, empty), call(1, basicConsume, reserved, "", "", noWait, empty),
		call(1, basicConsume, reserved, "other", "", noBits, empty))
	k.say(k.down, call(1, queueDeclare.ok(), "made", empty, empty), call(1, basicConsume.ok(), "second"),
		delivered(1, "second", 1, token("a")+token("z")), delivered(1, "first", 2, token("b")), delivered(1, "first", 3, "no token"))
	k.say(k.up, call(1, basicCancel, "second", true))
	k.say(k.down, delivered(1, "second", 4, token("c")))
	k.say(k.up, call(1, basicNack, uint64(3), byte(3)))
	k.expect(t, "declared {queue.declare made    false false false map[]}", "taking {made 0 false false}", "taking {other 0 false false}",
		"delivered a from other", "delivered b from made", "left other", "delivered c from other", "nack-requeue a", "nack-requeue b")
}

func TestAChannelNumberStartsAfreshEvenAfterClosesThatCross(t *testing.T) {
	k := newTalk(nil)
	k.say(k.up, opening(1), call(1, confirmSelect, noBits), published(1, "a"), closing(1, 200))
	k.say(k.down, closing(1, 404))
	k.say(k.up, call(1, channelCloseOk), opening(1), call(1, confirmSelect, noBits), published(1, "b"))
	k.say(k.down, call(1, channelCloseOk), call(1, basicAck, uint64(1), false))
	k.expect(t, "published a", "refused 404", "unanswered a", "published b", "answered b true")
}

func TestEachDeliveryEndsOnceAsAPlainModelSays(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		k := newTalk(nil)
		k.say(k.up, opening(1), call(1, basicConsume, reserved, "q", "c", byte(8), empty))
		want := []string{"taking {q 0 false false}"}
		var open []uint64
		name := func(tag uint64) string { return string([]byte{'a' + byte(tag/26), 'a' + byte(tag%26)}) }
		for tag := range rapid.Uint64Range(1, 200).Draw(r, "deliveries") {
			k.say(k.down, delivered(1, "c", tag+1, token(name(tag))))
			open, want = append(open, tag), append(want, "delivered "+name(tag)+" from q")
			for len(open) > 0 && rapid.Bool().Draw(r, "ack") {
				last := rapid.IntRange(0, len(open)-1).Draw(r, "which")
				first := rapid.SampledFrom([]int{last, last, 0}).Draw(r, "from")
				k.say(k.up, call(1, basicAck, open[last]+1, first != last))
				for _, tag := range open[first : last+1] {
					want = append(want, "ack "+name(tag))
				}
				open = slices.Delete(open, first, last+1)
			}
			if kept := k.conversation.channels[1].unsettled.ring.Size; kept > 2*len(open) {
				r.Fatalf("%d entries are kept for %d deliveries", kept, len(open))
			}
		}
		k.conversation.endChannels()
		for _, tag := range open {
			want = append(want, "abandoned "+name(tag))
		}
		if want = append(want, "left q"); !slices.Equal(k.lines, want) {
			r.Fatalf("heard %q, not %q", k.lines, want)
		}
	})
}

// idle is a watcher that follows everything and does nothing.
type idle struct{}

func (idle) Declared(Declaration)                                {}
func (idle) Taking(Subscription)                                 {}
func (idle) Left(Subscription)                                   {}
func (idle) Delivered(*Message, string, bool) (Receipt, Verdict) { return idle{}, Pass }
func (idle) Published(*Message, bool) (Promise, Verdict)         { return idle{}, Pass }
func (idle) Returned(*Message)                                   {}
func (idle) Refused(int, string)                                 {}
func (idle) Closed()                                             {}
func (idle) Settled(Settlement) Verdict                          { return Pass }
func (idle) Abandoned()                                          {}
func (idle) Answered(bool) Verdict                               { return Pass }
func (idle) Unanswered()                                         {}

func TestAMessageCostsNoAllocation(t *testing.T) {
	k := newTalk(nil)
	k.conversation.watcher = idle{}
	k.say(k.up, opening(1), call(1, confirmSelect, noBits), call(1, basicConsume, reserved, "q", "c", byte(8), empty))
	down := slices.Concat(delivered(1, "c", 1, token("a")), call(1, basicAck, uint64(0), true))
	up := slices.Concat(published(1, "a"), call(1, basicAck, uint64(1), false))
	if n := testing.AllocsPerRun(100, func() {
		_, _, _ = k.conversation.follow(k.down, down)
		_, _, _ = k.conversation.follow(k.up, up)
		k.up.out, k.down.out = emptied(k.up.out), emptied(k.down.out)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// FuzzConversation plays the client's frames and the broker's in turns.
func FuzzConversation(f *testing.F) {
	table := appendLongString(nil, "\x01aA\x00\x00\x00\x05F\x00\x00\x00\x00")
	f.Add(slices.Concat(opening(1), call(1, confirmSelect, noBits), published(1, "a"), published(1, "w"), published(1, "b"), closing(1, 200)),
		slices.Concat(heartbeat, heartbeat, call(1, basicAck, uint64(1), true), closing(1, 404)))
	f.Add(slices.Concat(opening(1), call(1, queueDeclare, reserved, "", noBits, table), call(1, basicConsume, reserved, "", "", noBits, empty),
		call(1, txSelect), published(1, "a"), call(1, basicAck, uint64(0), true), call(1, txCommit), call(1, basicRecover, true)),
		slices.Concat(heartbeat, call(1, queueDeclare.ok(), "q"), call(1, basicConsume.ok(), "c"), delivered(1, "c", 1, token("d"))))
	f.Fuzz(func(t *testing.T, up, down []byte) {
		k := newTalk(map[string]Verdict{"published w": Withhold})
		k.inspect = func(m *Message) { m.Headers().Get("a").Decode() }
		step := func(fl *flow, data *[]byte) bool {
			next, _ := firstFrame(*data, fl.frameLimit)
			_, _, err := k.conversation.follow(fl, next)
			*data = (*data)[len(next):]
			if err != nil {
				up, down = nil, nil
			}
			return next != nil
		}
		for more := true; more; {
			more = step(k.up, &up)
			more = step(k.down, &down) || more
		}
		k.conversation.endChannels()
		count := map[string]int{}
		for _, line := range k.lines {
			var verb string
			_, _ = fmt.Sscan(line, &verb)
			count[verb]++
		}
		ended := count["ack"] + count["nack"] + count["reject"] + count["nack-requeue"] + count["reject-requeue"] + count["abandoned"]
		if count["taking"] != count["left"] || ended > count["delivered"] || count["answered"]+count["unanswered"] > count["published"] {
			t.Fatalf("the calls do not pair up: %q", k.lines)
		}
		for _, out := range [][]byte{k.up.out, k.down.out} {
			for len(out) > 0 {
				next, err := firstFrame(out, 4096)
				if next == nil {
					t.Fatalf("forwarded %q, which is no frame: %v", out, err)
				}
				out = out[len(next):]
			}
		}
	})
}
