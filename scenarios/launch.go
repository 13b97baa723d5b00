package scenarios

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

func (a Access) values() map[string]string {
	return map[string]string{
		"url": a.URL, "host": a.Host, "port": a.Port, "vhost": a.VHost, "user": a.User, "password": a.Password, "dependency": a.Dependency,
	}
}

var accessPlaceholders = slices.Sorted(maps.Keys(Access{}.values()))

// Launch fills in the service's command, and the KEY=VALUE entries to add to its environment, sorted by key.
// AMQP_URL and DEPENDENCY_URL are among them even if the scenario does not set them.
func (s *Service) Launch(a Access) (command, env []string) {
	values := a.values()
	fill := func(text string) string {
		t, _ := cutTemplate(text, accessPlaceholders, false) // a mistake was refused at load
		var filled strings.Builder
		for _, part := range t.parts {
			filled.WriteString(part.text + values[part.placeholder])
		}
		return filled.String()
	}
	for _, word := range s.Command {
		command = append(command, fill(word))
	}
	variables := map[string]string{"AMQP_URL": "${url}", "DEPENDENCY_URL": "${dependency}"}
	maps.Copy(variables, s.Env)
	for _, key := range slices.Sorted(maps.Keys(variables)) {
		env = append(env, key+"="+fill(variables[key]))
	}
	return command, env
}

// checkLaunchText never repeats the text, which may hold a password.
func checkLaunchText(p *problems, text string, at line, key string) {
	if _, mistake := cutTemplate(text, accessPlaceholders, false); mistake != nil {
		p.fail(at, "%s: %v", key, mistake)
	}
	if strings.ContainsRune(text, 0) {
		p.fail(at, "%s: a program cannot be given a NUL character; remove it", key)
	}
}

// environment keeps each value as it was typed, so 1.10 does not become 1.1.
type environment map[string]string

func (e *environment) decodeNode(p *problems, n *yaml.Node, f field) {
	for key, value := range namedPairs(p, n, f.key, "write {NAME: VALUE}", checkName) {
		if strings.Contains(key.Value, "=") { // what follows it may be a password
			p.fail(lineOf(key), "env: a name has = in it; write NAME: VALUE")
		}
		if isNull(value) {
			continue
		}
		if value.Kind != yaml.ScalarNode {
			p.fail(lineOf(value), "env: %s must be a single value; put it in quotes", key.Value)
		}
		checkLaunchText(p, value.Value, lineOf(value), "env."+key.Value)
		if *e == nil {
			*e = environment{}
		}
		(*e)[key.Value] = value.Value
	}
}

func (e environment) MarshalYAML() (any, error) {
	var out named[string]
	for _, key := range slices.Sorted(maps.Keys(e)) {
		out.add(key, e[key])
	}
	return out.MarshalYAML()
}
