package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagsFirst moves a command's flags ahead of its operands, since urfave/cli stops
// reading flags at the first operand. Whatever follows "--" is an operand.
func flagsFirst(app *cli.App, args []string) ([]string, error) {
	if len(args) < 2 || app.Command(args[1]) == nil {
		return args, nil
	}
	command := app.Command(args[1])
	ordered := slices.Clone(args[:2])
	var operands []string
	given := map[cli.Flag]bool{}
	for rest := args[2:]; len(rest) > 0; {
		arg := rest[0]
		rest = rest[1:]
		name := strings.TrimLeft(arg, "-")
		if flag := valueFlag(command, strings.SplitN(name, "=", 2)[0]); name != arg && flag != nil {
			if _, repeats := flag.(*cli.StringSliceFlag); given[flag] && !repeats {
				return nil, fmt.Errorf("--%s is given twice, and takes one value; remove one", flag.Names()[0])
			}
			given[flag] = true
		}
		switch {
		case arg == "--":
			operands, rest = append(operands, rest...), nil
		case name == arg || arg == "-":
			operands = append(operands, arg)
		case slices.Contains(cli.HelpFlag.Names(), name):
			return []string{args[0], args[1], arg}, nil // an operand would be taken for a help topic
		case valueFlag(command, name) == nil:
			ordered = append(ordered, arg)
		case len(rest) == 0 || strings.HasPrefix(rest[0], "--"):
			return nil, fmt.Errorf("%s needs a value; see dlxbench %s --help", arg, command.Name)
		default:
			ordered, rest = append(ordered, arg, rest[0]), rest[1:]
		}
	}
	return slices.Concat(ordered, []string{"--"}, operands), nil
}

// valueFlag is the command's flag of this name if it takes a value, else nil.
func valueFlag(command *cli.Command, name string) cli.Flag {
	for _, flag := range command.Flags {
		if documented, ok := flag.(cli.DocGenerationFlag); ok && documented.TakesValue() && slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

// operands refuses a command line with fewer than least or more than most of them.
func operands(c *cli.Context, least, most int) error {
	usage := strings.TrimSpace(c.Command.HelpName + " " + c.Command.ArgsUsage)
	switch {
	case slices.ContainsFunc(c.Args().Slice(), func(arg string) bool { return strings.Contains(arg, "://") }):
		return fmt.Errorf("a URL is not an operand (a broker's goes after --url); usage: %s", usage)
	case c.NArg() < least:
		return fmt.Errorf("missing operand; usage: %s", usage)
	case c.NArg() > most:
		return fmt.Errorf("too many operands; usage: %s", usage)
	}
	return nil
}
