package cli

import (
	"bufio"
	"errors"
	"os"
)

// traceFile is the file of --trace.
type traceFile struct {
	*bufio.Writer
	file *os.File
}

// createTrace never overwrites a file, but writes to a pipe or device that exists.
func createTrace(path string) (*traceFile, error) {
	flags := os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		flags = os.O_WRONLY
	}
	file, err := os.OpenFile(path, flags, 0o644)
	if errors.Is(err, os.ErrExist) {
		return nil, errors.New(path + " exists; remove it, or name another file")
	}
	if err != nil {
		return nil, err
	}
	return &traceFile{bufio.NewWriterSize(file, 64<<10), file}, nil
}

// close removes a file that no run wrote to, so that the same command can be tried again.
func (t *traceFile) close() error {
	flushed := t.Flush()
	info, err := t.file.Stat()
	if err = errors.Join(flushed, err, t.file.Close()); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return os.Remove(t.file.Name())
	}
	return err
}
