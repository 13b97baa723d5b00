package definitions

import (
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// The limits on backtracking: for one match, and for all the matches of a file.
const (
	matchTime = 250 * time.Millisecond
	fileTime  = 3 * time.Second
)

// pattern is a policy's PCRE. Go's own engine takes what it can, since it needs no time limit.
// With neither engine, the pattern is invalid or was too slow.
type pattern struct {
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp
	timeLeft     *time.Duration // shared by the file's patterns
}

func newPattern(source string, timeLeft *time.Duration) *pattern {
	source = bytewise(source)
	if linear, err := regexp.Compile(source); err == nil {
		return &pattern{linear: linear}
	}
	// The option gives \w, \d and [[:alpha:]] the meaning that they have in PCRE.
	backtracking, err := regexp2.Compile(source, regexp2.RE2)
	if err != nil {
		return &pattern{}
	}
	backtracking.MatchTimeout = matchTime
	return &pattern{backtracking: backtracking, timeLeft: timeLeft}
}

// match takes a name that has been through bytewise.
func (p *pattern) match(name string) (matches, known bool) {
	if p.linear != nil {
		return p.linear.MatchString(name), true
	}
	if p.backtracking == nil || *p.timeLeft <= 0 {
		return false, false
	}
	start := time.Now()
	matches, err := p.backtracking.MatchString(name)
	*p.timeLeft -= time.Since(start)
	if err != nil {
		p.backtracking = nil // so that it leaves time for the others
	}
	return matches, err == nil
}

// bytewise makes a character of each byte, since the broker matches without PCRE's Unicode option.
func bytewise(s string) string {
	if utf8.RuneCountInString(s) == len(s) {
		return s
	}
	var wide strings.Builder
	for _, b := range []byte(s) {
		wide.WriteRune(rune(b))
	}
	return wide.String()
}

var anchoredText = regexp.MustCompile(`^\^((?:[\w :/-]|\\[./-])*)([?*{]?)`)

// requiredPrefix is text that every match starts with. It needs no valid pattern.
func requiredPrefix(pattern string) string {
	match := anchoredText.FindStringSubmatch(pattern)
	if match == nil || strings.Contains(pattern, "|") {
		return ""
	}
	prefix := strings.ReplaceAll(match[1], `\`, "")
	if match[2] != "" && prefix != "" {
		return prefix[:len(prefix)-1] // the last character is optional
	}
	return prefix
}
