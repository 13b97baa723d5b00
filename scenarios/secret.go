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
	namesSecret    = regexp.MustCompile(`(?i)pass|pwd|secret|token|key|auth|cred|salt|sign|pin|url|uri|dsn|command|undo`)
	setsOneEnv     = regexp.MustCompile(`(?is)[^\w-]env[.\[](.+)`)
	quantity       = regexp.MustCompile(`(?i)^["']?(-?\d{1,7}(\.\d+)?(ms|s|m|h|%|/s|[kmg]i?b)?|true|false|yes|no|on|off)["']?$`)
	onePlaceholder = regexp.MustCompile(`^\$\{[a-z]+\}$`)
)

// mayBeSecret is true for a program's arguments and environment, but for a quantity or
// a switch in a variable whose name suggests no password.
func mayBeSecret(path, value string) bool {
	if !setsCommand.MatchString(path + "=" + value) {
		return false
	}
	variable := setsOneEnv.FindStringSubmatch(path)
	return variable == nil || namesSecret.MatchString(variable[1]) || !quantity.MatchString(value)
}

// Shown is a PATH=VALUE, or a PATH=V1,V2, as it may be printed and stored.
func Shown(assignment string) string {
	path, list, _ := strings.Cut(assignment, "=")
	if !setsCommand.MatchString(assignment) || !slices.ContainsFunc(splitValues(list), func(value string) bool { return mayBeSecret(path, value) }) {
		return assignment
	}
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
