package result

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2/maybe"

	"dlxbench/internal/notation"
)

const maxFileBytes = 1 << 30

// The reasons for which Read refuses a file.
var (
	ErrTruncated = errors.New("the file is truncated")
	ErrForeign   = errors.New("not a dlxbench result")
	ErrNewer     = errors.New("written by a newer dlxbench")
)

// Encode gives the content of result.json.
func Encode(r *Result) ([]byte, error) {
	stored := *r
	stored.Command, stored.Runs = orEmpty(r.Command), orEmpty(r.Runs)
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // checks are full of < and >
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(stored); err != nil {
		return nil, fmt.Errorf("encoding the result: %w", err)
	}
	return out.Bytes(), nil
}

// Write replaces the file at path in one step, so that a killed run leaves no half
// result. Windows has no such step, and gets a plain write.
func Write(path string, r *Result) error {
	data, err := Encode(r)
	if err != nil {
		return err
	}
	return maybe.WriteFile(path, data, 0o644)
}

// Read loads a stored result.
func Read(path string) (*Result, error) {
	data, err := notation.ReadFile(path, maxFileBytes, "a result")
	if err != nil {
		return nil, err
	}
	if data, err = notation.Text(data); err != nil {
		return nil, fmt.Errorf("%s: %w; save it as UTF-8", path, err)
	}
	r, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func decode(data []byte) (*Result, error) {
	var r struct {
		Result
		Started startTime `json:"started"`
	}
	if err := json.Unmarshal(data, &r); err != nil || r.Format != Format {
		wrong := checkFormat(data)
		syntax, malformed := errors.AsType[*json.SyntaxError](err)
		mismatch, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
		switch {
		case malformed && !errors.Is(wrong, ErrTruncated) && bytes.Contains(data, []byte("runs")):
			return nil, fmt.Errorf("%w: invalid JSON at %s; %s", ErrForeign, notation.Position(data, syntax.Offset), notation.JSONSlip(data, syntax))
		case mistyped && mismatch.Field != "" && !errors.Is(wrong, ErrNewer):
			field := strings.TrimPrefix(mismatch.Field, "Result.")
			return nil, fmt.Errorf("%w: at %s, %s cannot hold this %s", ErrForeign, notation.Position(data, mismatch.Offset), field, mismatch.Value)
		case wrong != nil:
			return nil, wrong
		}
		return nil, fmt.Errorf("%w: %w", ErrForeign, err)
	}
	if r.Runs == nil || slices.ContainsFunc(r.Runs, hollow) {
		return nil, fmt.Errorf(`%w: "runs" is missing, or a run, queue or delay in it is null`, ErrForeign)
	}
	r.Result.Started = r.Started.at
	return &r.Result, nil
}

// startTime also reads the forms in which other programs write a time back.
type startTime struct{ at time.Time }

func (s *startTime) UnmarshalText(text []byte) (err error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if s.at, err = time.Parse(layout, strings.Replace(string(text), " ", "T", 1)); err == nil {
			return nil
		}
	}
	return errors.New("started is not a time with a zone, such as 2026-01-02T15:04:05Z")
}

// checkFormat reads the format alone, since a newer one may give any other field a new type.
func checkFormat(data []byte) error {
	var head struct {
		Format int `json:"format"`
	}
	err := json.NewDecoder(bytes.NewReader(data)).Decode(&head)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w: its JSON breaks off after %d bytes; copy it again", ErrTruncated, len(data))
	case err != nil, head.Format < 1:
		return fmt.Errorf(`%w: expected the result.json of a run, a JSON object with "format": %d`, ErrForeign, Format)
	case head.Format > Format:
		return fmt.Errorf("%w: it has format %d, and this release reads format %d; upgrade dlxbench", ErrNewer, head.Format, Format)
	}
	return nil
}

// hollow tells whether a decoded run has a null where readers rely on a value.
func hollow(run *Run) bool {
	return run == nil || holdsNil(run.Queues) || holdsNil(run.Delays) || holdsNil(run.Replays)
}

func holdsNil[T any](m map[string]*T) bool {
	for _, v := range m {
		if v == nil {
			return true
		}
	}
	return false
}

// orEmpty makes a list encode as [] rather than null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Named is a result with what to call it in a comparison or an error.
type Named struct {
	Name string
	*Result
}

// FillLists leaves none of the measured lists of a run nil, so that they are stored as empty.
func (r *Run) FillLists() {
	r.Flows, r.Series = orEmpty(r.Flows), orEmpty(r.Series)
	if r.Queues == nil {
		r.Queues = map[string]*Queue{}
	}
}
