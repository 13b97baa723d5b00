package process

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"
)

const (
	maxLine = 64 << 10

	// A child that left the group can hold the pipe open for ever. So once the group is dead, we
	// read no more than a pipe can hold, and wait only so long for it.
	drainBytes = 1 << 20
	drainWait  = time.Second
)

// output reads the command's pipe and hands on its lines.
type output struct {
	pipe   *os.File
	writer io.Writer
	line   func([]byte)
	tail   tail

	finishing atomic.Bool
	drained   int
	waited    time.Duration
}

func newOutput(pipe *os.File, spec Spec) *output {
	return &output{pipe: pipe, writer: spec.Output, line: spec.Line}
}

func (o *output) copy() {
	defer o.pipe.Close()
	lines := bufio.NewReaderSize(o, maxLine)
	var whole []byte
	for split := false; ; {
		raw, err := lines.ReadSlice('\n')
		line := bytes.TrimSuffix(bytes.TrimSuffix(raw, []byte("\n")), []byte("\r"))
		if len(line) > 0 || err == nil && !split {
			o.tail.add(line)
			if o.writer != nil {
				whole = append(append(whole[:0], line...), '\n')
				_, _ = o.writer.Write(whole) // A full disk must not block the service.
			}
			if o.line != nil {
				o.line(line)
			}
		}
		if split = errors.Is(err, bufio.ErrBufferFull); err != nil && !split {
			return
		}
	}
}

// Read counts only its own time against drainWait, so a slow Line or Output loses nothing.
func (o *output) Read(b []byte) (int, error) {
	if !o.finishing.Load() {
		if n, err := o.pipe.Read(b); !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
	}
	for o.drained < drainBytes && o.waited < drainWait {
		start := time.Now()
		_ = o.pipe.SetReadDeadline(start.Add(drainWait - o.waited))
		n, err := o.pipe.Read(b)
		o.drained += n
		o.waited += time.Since(start)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
	}
	return 0, io.EOF
}

// finish makes copy return once the pipe is drained.
func (o *output) finish() {
	o.finishing.Store(true)
	_ = o.pipe.SetReadDeadline(time.Now()) // wakes a Read that has no deadline
}
