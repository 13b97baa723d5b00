package process

import (
	"regexp"
	"slices"
	"strings"
)

var urlWithPassword = regexp.MustCompile(`(?i)amqps?://[^/:\s]*:\S+@`)

// environment leaves out whatever inherited variable may hold the broker's password.
func environment(inherited, own []string) []string {
	kept := slices.DeleteFunc(inherited, func(variable string) bool {
		return strings.HasPrefix(variable, "DLXBENCH_") || urlWithPassword.MatchString(variable)
	})
	// Python buffers what it prints to a pipe, so a crash would take the last lines with it.
	return slices.Concat(kept, []string{"PYTHONUNBUFFERED=1"}, own)
}
