package scenarios

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// NotStored stands for a value that may hold a password.
const NotStored = "(not stored)"

const argumentsNotStored = "(arguments are not stored)"

var (
	setsCommand    = regexp.MustCompile(`(?is)^[\s\[]*(faults.*\b(command|undo)\b|services.*[^\w-](command|env)([^\w-]|$))`)
	onePlaceholder = regexp.MustCompile(`^\$\{[a-z]+\}$`)
)

// SetsCommand tells whether a PATH=VALUE gives a program's arguments or environment, which may hold a password.
func SetsCommand(assignment string) bool {
	return setsCommand.MatchString(assignment)
}

// Shown is a PATH=VALUE as it may be printed and stored.
func Shown(assignment string) string {
	if !SetsCommand(assignment) {
		return assignment
	}
	path, _, _ := strings.Cut(assignment, "=")
	return path + "=" + NotStored
}

// Stored is the plan as a result may store it: without programs' arguments, and without
// the values of a service's environment, but for those that are only a placeholder.
func (p *Plan) Stored() *Plan {
	stored := *p
	stored.Faults, stored.Services = slices.Clone(p.Faults), slices.Clone(p.Services)
	for i := range stored.Faults {
		f := &stored.Faults[i]
		f.Command, f.Undo = withoutArguments(f.Command), withoutArguments(f.Undo)
	}
	for i := range stored.Services {
		s := &stored.Services[i]
		s.Command, s.Env = withoutArguments(s.Command), maps.Clone(s.Env)
		for key, value := range s.Env {
			if !onePlaceholder.MatchString(value) {
				s.Env[key] = NotStored
			}
		}
	}
	return &stored
}

func withoutArguments(command []string) []string {
	if len(command) > 1 {
		return []string{command[0], argumentsNotStored}
	}
	return command
}
