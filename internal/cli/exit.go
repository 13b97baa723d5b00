package cli

import (
	"errors"

	"dlxbench/internal/play"
)

// The exit codes.
const (
	exitPass        = 0
	exitNotPassed   = 1
	exitBadInput    = 2
	exitFailure     = 3
	exitInterrupted = 130
)

// exitError carries an exit code. An error without one is bad input.
type exitError struct {
	code    int
	message string // "" when the output has already said it
}

func (e exitError) Error() string { return e.message }

var errNotPassed = exitError{code: exitNotPassed}

// failure marks an error, if there is one, as the broker's or the machine's, unless it is an interruption.
func failure(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, play.ErrInterrupted) {
		return exitError{exitInterrupted, err.Error()}
	}
	return exitError{exitFailure, err.Error()}
}

func exitCode(err error) int {
	if err == nil {
		return exitPass
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitBadInput
}
