package notation

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns a file's bytes as UTF-8 with no byte-order mark. The file is UTF-8, or UTF-16 with a mark.
func Text(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// ReadFile refuses a file past a limit in whole MiB, even an endless one. Its error calls the file what.
func ReadFile(path string, limit int64, what string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, TooLarge(path, limit, what)
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, TooLarge(path, limit, what)
	}
	return data, err
}

// TooLarge is the error for a file past its limit.
func TooLarge(path string, limit int64, what string) error {
	return fmt.Errorf("%s: larger than the limit of %d MiB for %s", path, limit>>20, what)
}
