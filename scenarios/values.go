package scenarios

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
)

// The single values of the language. Each reads itself from text; an error
// completes a sentence that starts with that text.
type (
	duration   time.Duration
	millis     time.Duration // what the broker keeps in whole milliseconds
	share      float64
	rate       float64 // per second
	factor     float64
	byteSize   int64
	name       string
	routingKey string
	// exchangeName is a name, or DefaultExchange.
	exchangeName string
	// pace is a rate, or flatOut.
	pace float64
)

const (
	flatOut     pace = -1
	maxDuration      = 365 * 24 * time.Hour
)

// number trims the space before a unit and the underscores between digits.
func number(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "_", "") }

func parseFloat(text string) (float64, bool) {
	f, err := strconv.ParseFloat(number(text), 64)
	return f, err == nil && !math.IsNaN(f) && !math.IsInf(f, 0)
}

func parseInteger(text string) (int64, error) {
	if n, err := strconv.ParseInt(number(text), 10, 64); err == nil {
		return n, nil
	}
	if f, ok := parseFloat(text); ok && f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		return int64(f), nil
	}
	return 0, errors.New("is not a whole number; write one such as 1000 or 1_000")
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, errors.New("is neither true nor false; write one of those")
}

func (d *duration) UnmarshalText(text []byte) error {
	if f, bare := parseFloat(string(text)); bare && f != 0 {
		return fmt.Errorf("has no unit; write %ss or %sms", text, text)
	}
	parsed, err := time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(number(string(text))), "")))
	switch {
	case err != nil:
		return errors.New("is not a duration; write a number with us, ms, s, m or h, such as 1.5s")
	case parsed < 0 || parsed > maxDuration:
		return errors.New("is out of range; write 0s to 8760h")
	}
	*d = duration(parsed)
	return nil
}

func (d duration) MarshalYAML() (any, error) {
	return strings.Replace(time.Duration(d).String(), "µ", "u", 1), nil
}

func (m *millis) UnmarshalText(text []byte) error {
	if err := (*duration)(m).UnmarshalText(text); err != nil {
		return err
	}
	if d := time.Duration(*m); d%time.Millisecond != 0 {
		return fmt.Errorf("is finer than the broker's whole milliseconds; write %dms", d.Milliseconds()+1)
	}
	return nil
}

func (m millis) MarshalYAML() (any, error) { return duration(m).MarshalYAML() }

func (s *share) UnmarshalText(text []byte) error {
	digits, percent := strings.CutSuffix(strings.TrimSpace(string(text)), "%")
	if percent {
		// Moving the point, unlike dividing, makes 0.7% exactly 0.007.
		digits = number(digits) + "e-2"
	}
	f, ok := parseFloat(digits)
	switch {
	case !ok:
		return errors.New("is not a share; write one such as 1% or 0.01")
	case !percent && f > 1 && f <= 100:
		return fmt.Errorf("is above 1; write %s%%", digits)
	case f < 0 || f > 1:
		return errors.New("is out of range; write 0% to 100%")
	}
	*s = share(f)
	return nil
}

func (f *factor) UnmarshalText(text []byte) error {
	parsed, ok := parseFloat(string(text))
	if !ok || parsed < 1 {
		return errors.New("is not a number of 1 or more; write one such as 2 or 1.5")
	}
	*f = factor(parsed)
	return nil
}

func (r *rate) UnmarshalText(text []byte) error {
	digits, unit, hasUnit := strings.Cut(strings.ToLower(string(text)), "/")
	f, ok := parseFloat(digits)
	switch {
	case !ok || hasUnit && strings.TrimSpace(unit) != "s":
		return errors.New("is not a rate; write messages a second, such as 1000 or 1000/s")
	case f < 0 || f > maxRate:
		return fmt.Errorf("is out of range; write 0 to %d a second", maxRate)
	}
	*r = rate(f)
	return nil
}

func (p *pace) UnmarshalText(text []byte) error {
	if strings.EqualFold(string(text), "max") {
		*p = flatOut
		return nil
	}
	if err := (*rate)(p).UnmarshalText(text); err != nil {
		return fmt.Errorf("%w, or max", err)
	}
	return nil
}

func (p pace) MarshalYAML() (any, error) {
	if p == flatOut {
		return "max", nil
	}
	return float64(p), nil
}

func (s *byteSize) UnmarshalText(text []byte) error {
	if _, bare := parseFloat(string(text)); bare {
		n, err := parseInteger(string(text))
		*s = byteSize(n)
		return err
	}
	n, err := humanize.ParseBytes(number(string(text)))
	// ParseBytes skips commas, which would read 1,5KiB as 15KiB.
	if err != nil || n > math.MaxInt64 || strings.Contains(string(text), ",") {
		return errors.New("is not a size; write bytes, such as 256, 1.5KiB or 1MB")
	}
	*s = byteSize(n)
	return nil
}

func checkText(text string, limit int) error {
	switch {
	case len(text) > limit:
		return fmt.Errorf("is %d bytes long; shorten it to %d", len(text), limit)
	case strings.ContainsFunc(text, unicode.IsControl):
		return errors.New("holds a control character; remove it")
	case strings.HasPrefix(text, "~"):
		return errors.New("starts with ~, which is reserved; start it with something else")
	}
	return nil
}

func checkName(text string) error {
	if text == "" {
		return errors.New("is empty; give a name")
	}
	return checkText(text, maxNameBytes)
}

func (n *name) UnmarshalText(text []byte) error {
	*n = name(text)
	return checkName(string(text))
}

func (k *routingKey) UnmarshalText(text []byte) error {
	*k = routingKey(text)
	return checkText(string(text), maxKeyBytes)
}

func (e *exchangeName) UnmarshalText(text []byte) error {
	if *e = exchangeName(text); *e == "amq.default" {
		*e = DefaultExchange
	}
	return checkText(string(text), maxNameBytes)
}
