package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"dlxbench/internal/notation"
)

// MaxRuns is the most runs that one command plays.
const MaxRuns = 1000

// Sweep gives one path each of several values in turn.
type Sweep struct {
	Flag   string // the one that gave it
	Path   string
	Values []string // as typed
}

// ParseSweeps reads each PATH=V1,V2 of a flag. A comma inside brackets, braces or quotes belongs to its value.
func ParseSweeps(flag string, texts ...string) (sweeps []*Sweep, err error) {
	for _, text := range texts {
		path, list, ok := cutAssignment(text)
		if !ok {
			return nil, fmt.Errorf("%s %s: write PATH=V1,V2, such as publishers.shop.rate=500,1000", flag, notation.Printable(Shown(text)))
		}
		s := &Sweep{flag, path, splitValues(list)}
		if slices.ContainsFunc(sweeps, func(earlier *Sweep) bool { return earlier.Path == path }) {
			return nil, s.errorf("the path is given twice; list all its values at once")
		}
		if len(s.Values) > MaxRuns {
			return nil, s.errorf("there are %d values; the limit is %d runs", len(s.Values), MaxRuns)
		}
		for i, value := range s.Values {
			switch {
			case value == "":
				return nil, s.errorf("value %d is empty; remove the extra comma", i+1)
			case slices.Contains(s.Values[:i], value):
				return nil, s.errorf("%q is given twice; give it once", s.Shown(i))
			}
		}
		sweeps = append(sweeps, s)
	}
	return sweeps, nil
}

func (s *Sweep) errorf(format string, args ...any) error {
	return fmt.Errorf("%s %s: %s", s.Flag, notation.Printable(s.Path), fmt.Sprintf(format, args...))
}

// Shown is the value at a place as it may be printed and stored.
func (s *Sweep) Shown(i int) string {
	if mayBeSecret(s.Path, s.Values[i]) {
		return fmt.Sprintf("(value %d)", i+1)
	}
	return s.Values[i]
}

func splitValues(list string) []string {
	var values []string
	var quote rune
	start, depth := 0, 0
	for i, r := range list {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '"' || r == '\'':
			quote = r
		case r == '[' || r == '{':
			depth++
		case r == ']' || r == '}':
			depth--
		case r == ',' && depth == 0:
			values, start = append(values, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return append(values, strings.TrimSpace(list[start:]))
}

// Number reads a value as seconds, bytes, a share of 1 or a plain number, or returns nil.
func (s *Sweep) Number(value string) *float64 {
	var (
		size    byteSize
		perSec  rate
		part    share
		elapsed duration
	)
	text := []byte(value)
	// Only the key tells 1M, a size, from 1m, a time.
	key := strings.ToLower(strings.TrimRight(s.Path, "[]0123456789"))
	sized := slices.Contains([]string{"size", "max_bytes", "max_backlog"}, key[strings.LastIndex(key, ".")+1:])
	switch plain, ok := notation.Number(value); {
	case ok:
		return &plain
	case sized && size.UnmarshalText(text) == nil:
		return new(float64(size))
	case perSec.UnmarshalText(text) == nil:
		return new(float64(perSec))
	case part.UnmarshalText(text) == nil:
		return new(float64(part))
	case elapsed.UnmarshalText(text) == nil:
		return new(time.Duration(elapsed).Seconds())
	}
	return nil
}
