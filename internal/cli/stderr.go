package cli

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"dlxbench/report"
)

// say tells the user something on stderr, with control characters other than newlines neutralised.
func say(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		console.println(report.Plain(line))
	}
}

// urlSecrets match a URL's password and its query, each with what stands in for it.
var urlSecrets = map[string]*regexp.Regexp{"@": regexp.MustCompile(`(?s)://[^:/]*(:.*@)`), "?": regexp.MustCompile(`(?s)://[^?]*(\?.+)`)}

// withoutPasswords removes from text the password and query of any URL among args, since an error
// about a misplaced argument quotes it.
func withoutPasswords(text string, args []string) string {
	for _, arg := range args {
		for _, rest := range []string{"@", "?"} {
			if match := urlSecrets[rest].FindStringSubmatch(arg); match != nil {
				quoted := strings.Trim(strconv.Quote(match[1]), `"`)
				text = strings.NewReplacer(match[1], rest, quoted, rest).Replace(text)
			}
		}
	}
	return text
}
