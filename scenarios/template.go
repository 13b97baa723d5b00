package scenarios

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Template is text with placeholders, cut up once so that filling it for each message is cheap.
type Template struct {
	source string
	parts  []templatePart
}

// templatePart is plain text, then a placeholder unless that is "".
type templatePart struct{ text, placeholder string }

// Fill is what the placeholders of one message stand for.
type Fill struct {
	ID, UUID string
	N        int64
	Now      time.Time
}

var messagePlaceholders = []string{"id", "n", "uuid", "now"}

// ParseTemplate reads text in which ${id}, ${n}, ${uuid} and ${now} are placeholders, and $${ is a plain ${.
func ParseTemplate(text string) (*Template, error) {
	t, mistake := cutTemplate(text, messagePlaceholders, false)
	if mistake != nil {
		return nil, mistake
	}
	return t, nil
}

// placeholderError is a ${ that starts no known placeholder.
type placeholderError struct {
	line  int // of the template, from 1
	cause string
}

func (e *placeholderError) Error() string { return e.cause + " ($${ writes a plain ${)" }

// cutTemplate keeps what it does not know as text, and returns the first such place. If
// lenient, that is no mistake, and $${ is an escape only before a known placeholder.
func cutTemplate(source string, known []string, lenient bool) (t *Template, mistake *placeholderError) {
	t = &Template{source: source}
	start := 0 // of the text that is in no part yet
	for at := 0; ; {
		i := strings.Index(source[at:], "${")
		if i < 0 {
			break
		}
		open := at + i
		at = open + len("${")
		// The search is bounded so that text full of unclosed braces stays linear.
		word, _, closed := strings.Cut(source[at:min(at+MaxNameBytes, len(source))], "}")
		isKnown := closed && slices.Contains(known, word)
		switch {
		case lenient && !isKnown:
		case open > 0 && source[open-1] == '$':
			t.parts, start = append(t.parts, templatePart{text: source[start : open-1]}), open
		case isKnown:
			t.parts, start = append(t.parts, templatePart{source[start:open], word}), at+len(word)+len("}")
		case mistake == nil:
			mistake = &placeholderError{line: 1 + strings.Count(source[:open], "\n"), cause: "a ${ is never closed; add its }"}
			if closed {
				mistake.cause = fmt.Sprintf("${%s} is not a placeholder; %s", excerpt(word), suggest(word, known))
			}
		}
	}
	t.parts = append(t.parts, templatePart{text: source[start:]})
	return t, mistake
}

// Append adds the filled text to dst, and allocates only if dst must grow. A nil template adds nothing.
func (t *Template) Append(dst []byte, f *Fill) []byte {
	if t == nil {
		return dst
	}
	for _, part := range t.parts {
		dst = append(dst, part.text...)
		switch part.placeholder {
		case "id":
			dst = append(dst, f.ID...)
		case "n":
			dst = strconv.AppendInt(dst, f.N, 10)
		case "uuid":
			dst = append(dst, f.UUID...)
		case "now":
			dst = f.Now.UTC().AppendFormat(dst, "2006-01-02T15:04:05.000Z")
		}
	}
	return dst
}

// Uses tells whether the template has a placeholder, named without its braces: "uuid". A nil one has none.
func (t *Template) Uses(placeholder string) bool {
	return t != nil && placeholder != "" && slices.ContainsFunc(t.parts, func(p templatePart) bool { return p.placeholder == placeholder })
}

// String is the template as it was written; "" for nil.
func (t *Template) String() string {
	if t == nil {
		return ""
	}
	return t.source
}
