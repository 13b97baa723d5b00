package tui

import (
	"testing"

	"dlxbench/result"
)

func TestTheHeaderHasOnlyWhatWasMeasuredOfTheBroker(t *testing.T) {
	for want, now := range map[string]*result.BrokerSample{
		"":                     nil,
		" · CPU 5%":            {Cores: 0.05},
		" · CPU 130% · 150 MB": {Cores: 1.3, Memory: new(int64(150e6))},
	} {
		if got := brokerUse(now); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
