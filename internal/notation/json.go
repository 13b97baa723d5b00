package notation

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// commonSlips are told by how the text starts where the decoder stopped.
var commonSlips = []struct{ start, cause string }{
	{"```", "remove the Markdown fence around it"},
	{"//", "remove the comment"}, {"/*", "remove the comment"}, {"#", "remove the comment"},
	{"'", "write text in double quotes"},
	{"NaN", "write a finite number"}, {"Infinity", "write a finite number"},
}

// JSONSlip names the cause of a syntax error in data. Unlike the error itself, it never quotes the file.
func JSONSlip(data []byte, syntax *json.SyntaxError) string {
	if strings.HasPrefix(syntax.Error(), "unexpected end") {
		return "the file ends too soon; export it again"
	}
	stop := max(syntax.Offset-1, 0)
	for _, slip := range commonSlips {
		if bytes.HasPrefix(data[stop:], []byte(slip.start)) {
			return slip.cause
		}
	}
	if bytes.ContainsAny(data[stop:stop+1], "]}") && bytes.HasSuffix(bytes.TrimSpace(data[:stop]), []byte(",")) {
		return "remove the comma before this bracket"
	}
	return "look for a missing or extra comma, quote or bracket"
}

// Position is the line and column of the last of the bytes that the decoder read.
func Position(data []byte, read int64) string {
	before := data[:max(read-1, 0)]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("%d:%d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}

// An escaped backslash is matched too, so that what follows it is not taken for an escape.
var surrogatePair = regexp.MustCompile(`\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..`)

// JSONAsYAML writes out the surrogate pairs of valid JSON, the one part of it that YAML lacks.
func JSONAsYAML(data []byte) []byte {
	if !json.Valid(data) {
		return data
	}
	return surrogatePair.ReplaceAllFunc(data, func(escape []byte) []byte {
		var text string
		if escape[1] == '\\' || json.Unmarshal([]byte(`"`+string(escape)+`"`), &text) != nil {
			return escape
		}
		return []byte(text)
	})
}
