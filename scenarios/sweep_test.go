package scenarios

import (
	"strings"
	"testing"
)

const mixedStrategies = orders + `variants:
  plain: {}
  drop: {consumers: {workers: {strategy: drop}}}
  delay: {consumers: {workers: {strategy: {type: delay, delay: 1s}}}}
  ladder: {consumers: {workers: {strategy: {type: ladder, delays: [1s]}}}}
`

func sweptPoints(text string) (string, error) {
	file, err := Parse("orders.yaml", []byte(mixedStrategies))
	if err != nil {
		return "", err
	}
	sweeps, err := ParseSweeps("--sweep", strings.Split(text, " & ")...)
	if err != nil {
		return "", err
	}
	points, err := file.Grid(Options{}, sweeps...)
	var names []string
	for _, point := range points {
		names = append(names, point.Variant+":"+strings.Join(point.Values, "/"))
	}
	return strings.Join(names, " "), err
}

func TestSweepMultipliesOnlyTheVariantsThatItChanges(t *testing.T) {
	for text, want := range map[string]string{
		"consumers.workers.strategy.delay=1s, 2s":           "plain: drop: delay:1s delay:2s ladder:",
		"consumers.workers.strategy.delays=[1s,2s],[3s]":    "plain: drop: delay: ladder:[1s,2s] ladder:[3s]",
		"seed=7,8 & consumers.workers.strategy.delay=1s,2s": "plain:7/ plain:8/ drop:7/ drop:8/ delay:7/1s delay:7/2s delay:8/1s delay:8/2s ladder:7/ ladder:8/",
		"seed=7": "plain:7 drop:7 delay:7 ladder:7",
	} {
		if got, err := sweptPoints(text); got != want || err != nil {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

func TestSweepMistakesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"seed":                                  "write PATH=V1,V2",
		"seed=1,,2":                             "value 2 is empty",
		"seed=1,2 & seed=3":                     "the path is given twice",
		"seed=1,2 & description=a,b":            "--sweep description: these values change nothing",
		"seed=1,1":                              "given twice",
		"duration=1s,1000ms":                    "change nothing in any variant",
		"description=a,b":                       "change nothing in any variant",
		"duration=1s,2":                         "--sweep duration=2: duration: 2 has no unit",
		"publishers.shops.rate=1,2":             `the scenario has no "shops"`,
		"consumers.workers.strategy.dely=1s,2s": `unknown key "dely"`,
		"consumers.workers.strategy.factor=2,3": "no chosen variant gives that consumer a strategy with this key",
	} {
		if _, err := sweptPoints(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestSetReachesAStrategyThatALaterSetChooses(t *testing.T) {
	plan := mustPlan(t, orders, "consumers.workers.strategy.delay=2s", "consumers.workers.strategy.type=in-process")
	equal(t, outline(plan), "orders >orders.dlq; orders.dlq; 3x hold 2s; 1x reject")
}

func TestSweepValuesReadAsNumbers(t *testing.T) {
	for _, c := range []struct {
		path, value string
		want        *float64
	}{
		{"duration", "1m", new(60.0)}, {"publishers.p.size[0]", "1M", new(1e6)}, {"publishers.p.rate", "1_000/s", new(1000.0)},
		{"consumers.c.fail.poison", "5%", new(0.05)}, {"seed", "-3", new(-3.0)}, {"publishers.p.rate", "max", nil},
	} {
		equal(t, (&Sweep{Path: c.path}).Number(c.value), c.want)
	}
}
