package scenarios

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"dlxbench/internal/notation"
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

const flatOut pace = -1

func (d *duration) UnmarshalText(text []byte) error {
	parsed, err := notation.Duration(string(text))
	switch {
	case err != nil:
		return err
	case parsed < 0 || parsed > MaxDuration:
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
	f, err := notation.Share(string(text))
	*s = share(f)
	return err
}

func (f *factor) UnmarshalText(text []byte) error {
	parsed, ok := notation.Number(string(text))
	if !ok || parsed < 1 {
		return errors.New("is not a number of 1 or more; write one such as 2 or 1.5")
	}
	*f = factor(parsed)
	return nil
}

func (r *rate) UnmarshalText(text []byte) error {
	f, err := notation.Rate(string(text))
	switch {
	case err != nil:
		return err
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
	n, err := notation.Size(string(text))
	*s = byteSize(n)
	return err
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
	return checkText(text, MaxNameBytes)
}

func (n *name) UnmarshalText(text []byte) error {
	*n = name(text)
	return checkName(string(text))
}

func (k *routingKey) UnmarshalText(text []byte) error {
	*k = routingKey(text)
	return checkKey(string(text))
}

func checkKey(text string) error { return checkText(text, MaxKeyBytes) }

func (e *exchangeName) UnmarshalText(text []byte) error {
	if *e = exchangeName(text); *e == "amq.default" {
		*e = DefaultExchange
	}
	return checkText(string(text), MaxNameBytes)
}
