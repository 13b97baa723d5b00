package link

import (
	"errors"
	"net/http"
	"net/url"
)

// ParseHTTP reads the URL of one of a broker's HTTP services. An error is a phrase to follow the URL's name.
// It quotes no part of the URL, since a mistyped one can have the password anywhere.
func ParseHTTP(raw string) (*url.URL, error) {
	parsed, err := url.Parse(raw)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("cannot be read")
	}
	if hasStrayCredentials(raw, "@") {
		return nil, errors.New("has a special character in its user or password")
	}
	return parsed, nil
}

// NoRedirect is for a client's CheckRedirect. A redirect could take the password elsewhere, or turn a DELETE into a GET that succeeds.
func NoRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
