package notation

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable makes users' text safe on one line of a terminal: characters that would steer
// it or reorder the line are written as escapes.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
