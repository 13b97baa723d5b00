package broker

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

const evaluateTimeout = 5 * time.Second

// Ctl runs rabbitmqctl against the first node that is up and not frozen, and
// returns its standard output.
func (c *Cluster) Ctl(ctx context.Context, args ...string) (string, error) {
	var stdout strings.Builder
	err := c.during(ctx, func(ctx context.Context) error {
		n, err := c.answeringNode(ctx)
		if err != nil {
			return err
		}
		cmd := c.command(filepath.Join(c.release.scripts, "rabbitmqctl"), args...)
		cmd.Env = append(cmd.Env, n.environment()...)
		cmd.Stdout = &stdout
		return runProcess(ctx, cmd)
	})
	if err != nil {
		// The arguments stay out of the error, as they may hold a password.
		return stdout.String(), fmt.Errorf("rabbitmqctl: %w", err)
	}
	return stdout.String(), nil
}

func (c *Cluster) answeringNode(ctx context.Context) (*node, error) {
	for _, n := range c.nodes {
		if n.answers(ctx) {
			return n, nil
		}
	}
	return nil, errors.New("every node is down or frozen")
}

// evaluate returns the printed value of Erlang expressions run on a node.
// Unlike rabbitmqctl, erl_call boots no VM, so a fault lands when it is due.
func (c *Cluster) evaluate(ctx context.Context, n *node, expressions string) (string, error) {
	program, err := c.release.erlCall()
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, evaluateTimeout)
	defer cancel()
	cmd := c.command(program, "-sname", n.name, "-R", "-e")
	cmd.Stdin = strings.NewReader(expressions + ".\n")
	var stdout strings.Builder
	cmd.Stdout = &stdout
	if err := runProcess(ctx, cmd); err != nil {
		return "", fmt.Errorf("ask %s: %w", n.name, err)
	}
	value, ok := strings.CutPrefix(strings.TrimSpace(stdout.String()), "{ok, ")
	if !ok {
		return "", fmt.Errorf("%s answered %.*q", n.name, causeLimit, value)
	}
	return strings.TrimSuffix(value, "}"), nil
}
