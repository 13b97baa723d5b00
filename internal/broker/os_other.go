//go:build !linux && !darwin

package broker

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
)

// Start returns this before anything below is reached.
var errUnsupported = errors.New("dlxbench cannot start RabbitMQ on " + runtime.GOOS + "; start one yourself and pass --url")

var freezeSignal, thawSignal os.Signal

func startInGroup(*exec.Cmd) (func(), error) { return nil, errUnsupported }
func ownedByUser(fs.FileInfo) bool           { return false }
func environmentOf(int) ([]byte, error)      { return nil, errUnsupported }
