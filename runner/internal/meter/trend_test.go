package meter

import (
	"testing"
)

func TestGrowthIsTakenWhileTheQueueFills(t *testing.T) {
	for name, c := range map[string]struct {
		depths        []float64 // one a second; publishing ends after the sixth
		limit, growth float64
	}{
		"steady":           {[]float64{0, 10, 20, 30, 40, 50, 50, 50}, 1000, 10},
		"up to its limit":  {[]float64{0, 10, 20, 30, 35, 35, 35, 35}, 35, 10},
		"after publishing": {[]float64{0, 0, 0, 0, 0, 0, 0, 22, 44, 44}, 1000, 22},
		"never":            {[]float64{0, 0, 0, 0, 0, 0, 0, 0}, 1000, 0},
	} {
		var tr trend
		for second, depth := range c.depths {
			tr.Add(float64(second), depth, second < 6, depth >= c.limit)
		}
		if growth, _ := tr.Fit(true, 0); *growth != c.growth {
			t.Errorf("%s: %v a second, want %v", name, *growth, c.growth)
		}
	}
}
