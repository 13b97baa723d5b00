package notation

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestDurationsAreWrittenWithoutZeroParts(t *testing.T) {
	for _, want := range []string{"10ms", "1.5s", "10s", "1m30s", "10m", "1h", "1h10m", "1h30s"} {
		if d, err := Duration(want); err != nil || DurationText(d) != want {
			t.Errorf("%s: got %s, %v", want, DurationText(d), err)
		}
	}
}

func TestASpaceMayPrecedeAUnitButNotSplitANumber(t *testing.T) {
	for text, want := range map[string]time.Duration{"30 s": 30 * time.Second, "1m 30s": 90 * time.Second, "1_000 MS": time.Second, "1 30s": 0, "1. 5s": 0} {
		if got, err := Duration(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestSizesAreExact(t *testing.T) {
	for text, want := range map[string]int64{"256": 256, "1.5 KiB": 1536, "1.001KB": 1001, "4.1MB": 4_100_000, "1_000b": 1000} {
		if got, err := Size(text); err != nil || got != want {
			t.Errorf("%q: got %d, %v; want %d", text, got, err, want)
		}
	}
}

func decimal(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }

// fuzzQuantity holds what a parser accepts to its range, and to reading back the same once written.
func fuzzQuantity[T comparable](f *testing.F, read func(string) (T, error), write func(T) string, valid func(string, T) bool, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value, err := read(text)
		if err != nil {
			return
		}
		if !valid(text, value) {
			t.Fatalf("%q reads as %v", text, value)
		}
		if again, err := read(write(value)); err != nil || again != value {
			t.Fatalf("%q reads as %v, and %q as %v, %v", text, value, write(value), again, err)
		}
	})
}

func signedAsWritten[T ~int64 | ~float64](text string, value T) bool {
	return value >= 0 && !math.IsInf(float64(value), 0) || value < 0 && strings.Contains(text, "-")
}

func FuzzDuration(f *testing.F) {
	fuzzQuantity(f, Duration, DurationText, signedAsWritten, "0", "30 s", "1h0m30s", "1_500US", "-1ms", "2562047h48m")
}

func FuzzShare(f *testing.F) {
	fuzzQuantity(f, Share, decimal, func(_ string, share float64) bool { return share >= 0 && share <= 1 }, "0.7%", "10 %", "1", "1e-3", "nan", "-1%")
}

func FuzzRate(f *testing.F) {
	fuzzQuantity(f, Rate, decimal, signedAsWritten, "1000/s", "1_000 / S", "0.5", "inf/s", "1e308", "5/m")
}

func FuzzSize(f *testing.F) {
	write := func(n int64) string { return strconv.FormatInt(n, 10) }
	fuzzQuantity(f, Size, write, signedAsWritten, "256", "1.5 KiB", "1MB", "8EiB", "1,5KiB", "1e3")
}

func TestSpanNeverOverflows(t *testing.T) {
	for seconds, want := range map[float64]string{0.0012345: "1.23ms", 90: "1m30s", 1e12: "over a century"} {
		if got := Span(seconds); got != want {
			t.Errorf("Span(%g) = %s, want %s", seconds, got, want)
		}
	}
}
