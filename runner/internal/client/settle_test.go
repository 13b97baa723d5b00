package client

import (
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// A broker that is given the frames must settle each finished delivery by its own verb, and no other.
func TestBatchedSettlementsMeanWhatSingleOnesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const unfinished = discard + 1
		verbs := rapid.SliceOfN(rapid.SampledFrom([]verb{ack, ack, ack, nackRequeue, rejectRequeue, discard, unfinished}), 1, 20).Draw(t, "verbs")
		var list []settlement
		oldest := uint64(math.MaxUint64)
		for i, v := range slices.Backward(verbs) {
			if v == unfinished {
				oldest = uint64(i + 1)
			} else {
				list = append(list, settlement{uint64(i + 1), v})
			}
		}
		got := slices.Repeat([]verb{unfinished}, len(verbs))
		for s, multiple := range frames(list, oldest) {
			if multiple && s.verb == rejectRequeue {
				t.Fatal("basic.reject has no multiple")
			}
			for i := range got[:s.tag] {
				if got[i] == unfinished && (multiple || i+1 == int(s.tag)) {
					got[i] = s.verb
				}
			}
		}
		if !slices.Equal(got, verbs) {
			t.Fatalf("the broker settles %v", got)
		}
	})
}

func TestARunOfAcksIsOneFrame(t *testing.T) {
	got := maps.Collect(frames([]settlement{{3, ack}, {1, ack}, {2, ack}, {4, discard}}, 5))
	if want := map[settlement]bool{{3, ack}: true, {4, discard}: false}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
