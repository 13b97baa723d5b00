package result

import "testing"

func TestASetIsNamedByTheEndsThatTellItsPathsApart(t *testing.T) {
	set := Set{"consumers.a.prefetch": "1", "consumers.b.prefetch": "2", "consumers.a.strategy.delay": "5s", "delay": "1s"}
	if got, want := set.Short(), "a.prefetch=1 strategy.delay=5s b.prefetch=2 delay=1s"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
