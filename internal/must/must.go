// Package must is for the set-up of tests, where an error can only be the test's own mistake.
package must

// Have returns the value, and panics on an error.
func Have[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
