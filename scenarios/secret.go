package scenarios

import (
	"regexp"
	"strings"
)

// NotStored stands for a value that may hold a password.
const NotStored = "(not stored)"

var commandKey = regexp.MustCompile(`(?i)\b(command|undo)\b`)

// SetsCommand tells whether a PATH=VALUE gives a program's arguments, which may hold a password.
func SetsCommand(assignment string) bool {
	return strings.HasPrefix(strings.ToLower(strings.TrimLeft(assignment, " [")), "faults") && commandKey.MatchString(assignment)
}

// Shown is a PATH=VALUE as it may be printed and stored.
func Shown(assignment string) string {
	if !SetsCommand(assignment) {
		return assignment
	}
	path, _, _ := strings.Cut(assignment, "=")
	return path + "=" + NotStored
}
