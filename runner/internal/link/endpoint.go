package link

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"
)

// Endpoint is a broker node to connect to. It never shows its password.
type Endpoint struct {
	shown string
	// Behind a function, the password cannot be reached by any formatting verb.
	config  func() amqp.Config
	login   func() (user, password string)
	address string
	Place   string // address and vhost: what two URLs of one broker share
	tls     *tls.Config
}

const urlForm = "write amqp://USER:PASSWORD@HOST:PORT/VHOST, with special characters percent-encoded (# as %23, / as %2F, ? as %3F, % as %25)"

// urlOptions are the keys of a URL's query that the client reads. Any other may hold a password.
var urlOptions = []string{"auth_mechanism", "cacertfile", "certfile", "keyfile", "server_name_indication", "heartbeat", "connection_timeout", "channel_max"}

// ParseEndpoint reads an AMQP URL. Its errors quote no part of the URL, since a mistyped
// one can have the password anywhere.
func ParseEndpoint(raw string) (Endpoint, error) {
	parsed, err := url.Parse(raw)
	if err != nil || parsed.Hostname() == "" {
		return Endpoint{}, errors.New("the broker URL cannot be read; " + urlForm)
	}
	if hasStrayCredentials(raw, "@#") {
		return Endpoint{}, errors.New("the broker URL has a special character in its user, password or vhost; " + urlForm)
	}
	uri, err := amqp.ParseURI(raw)
	if err != nil {
		return Endpoint{}, errors.New("the broker URL is not a valid amqp:// or amqps:// URL; " + urlForm)
	}
	e := Endpoint{address: net.JoinHostPort(uri.Host, strconv.Itoa(uri.Port))}
	e.Place = e.address + "/" + url.PathEscape(uri.Vhost)
	if parsed.User != nil {
		parsed.User = url.User(parsed.User.Username())
	}
	query := parsed.Query()
	maps.DeleteFunc(query, func(key string, _ []string) bool { return !slices.Contains(urlOptions, key) })
	parsed.RawQuery = strings.ReplaceAll(query.Encode(), "%2F", "/")
	e.shown = parsed.String()
	if uri.Scheme == "amqps" {
		if e.tls, err = tlsConfig(uri); err != nil {
			return Endpoint{}, fmt.Errorf("%s: %w", e, err)
		}
	}
	if _, err := mechanisms(uri); err != nil {
		return Endpoint{}, fmt.Errorf("%s: %w", e, err)
	}
	e.login = func() (string, string) { return uri.Username, uri.Password }
	e.config = func() amqp.Config {
		sasl, _ := mechanisms(uri) // fresh for each dial: the client wipes them after use
		return amqp.Config{SASL: sasl, Vhost: uri.Vhost, Locale: "en_US", Heartbeat: heartbeat, FrameSize: 128 << 10}
	}
	return e, nil
}

// hasStrayCredentials tells whether one of the marks follows what reads as a URL's host, as when a password has a bare slash.
func hasStrayCredentials(raw, marks string) bool {
	_, rest, _ := strings.Cut(raw, "://")
	hostEnd := strings.IndexAny(rest, "/?#")
	return hostEnd >= 0 && strings.ContainsAny(rest[hostEnd:], marks)
}

// In is the same node and login, opening another vhost.
func (e Endpoint) In(vhost string) Endpoint {
	config := e.config
	e.config = func() amqp.Config {
		c := config()
		c.Vhost = vhost
		return c
	}
	e.Place = e.address + "/" + url.PathEscape(vhost)
	if shown, err := url.Parse(e.shown); err == nil {
		shown.Path, shown.RawPath = "/"+vhost, ""
		e.shown = shown.String()
	}
	return e
}

// Login is the user and password of the URL, or guest's.
func (e Endpoint) Login() (user, password string) { return e.login() }

// Certificates are the URL's authority and client certificate, for another port of the broker; nil without TLS.
func (e Endpoint) Certificates() *tls.Config {
	if e.tls == nil {
		return nil
	}
	config := e.tls.Clone()
	config.ServerName = ""
	return config
}

// String is the URL without its password.
func (e Endpoint) String() string { return e.shown }

func mechanisms(uri amqp.URI) (sasl []amqp.Authentication, err error) {
	for _, name := range uri.AuthMechanism {
		switch strings.ToLower(name) {
		case "plain":
			sasl = append(sasl, uri.PlainAuth())
		case "amqplain":
			sasl = append(sasl, uri.AMQPlainAuth())
		case "external":
			sasl = append(sasl, &amqp.ExternalAuth{})
		default:
			return nil, fmt.Errorf("auth_mechanism %q is unknown; write plain, amqplain or external", name)
		}
	}
	if len(sasl) == 0 {
		sasl = append(sasl, uri.PlainAuth())
	}
	return sasl, nil
}

func tlsConfig(uri amqp.URI) (*tls.Config, error) {
	config := &tls.Config{ServerName: cmp.Or(uri.ServerName, uri.Host), MinVersion: tls.VersionTLS12}
	if uri.CACertFile != "" {
		pem, err := os.ReadFile(uri.CACertFile)
		if err != nil {
			return nil, fmt.Errorf("cacertfile: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("cacertfile: %s holds no PEM certificate", uri.CACertFile)
		}
	}
	if uri.CertFile != "" || uri.KeyFile != "" {
		pair, err := tls.LoadX509KeyPair(uri.CertFile, uri.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("certfile and keyfile must name a PEM certificate and its key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
