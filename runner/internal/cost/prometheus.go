package cost

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"dlxbench/runner/internal/link"
)

const (
	scrapeTimeout = 3 * time.Second
	longestLine   = 1 << 20
	urlForm       = "write http://HOST:15692 or https://USER:PASSWORD@HOST:15691, with special characters percent-encoded"
)

// Exporter is the Prometheus plugin of one node. It never shows its password.
type Exporter struct {
	shown string
	// Behind a function, the password cannot be reached by any formatting verb.
	get func(context.Context) (*http.Response, error)
}

// ParseExporter reads the URL of a node's metrics. The endpoint supplies the certificates.
func ParseExporter(raw string, endpoint link.Endpoint) (*Exporter, error) {
	parsed, err := link.ParseHTTP(raw)
	if err != nil {
		return nil, fmt.Errorf("the URL %w; %s", err, urlForm)
	}
	address := url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path}
	if address.Path == "" || address.Path == "/" {
		address.Path = "/metrics"
	}
	shown := address
	if parsed.User != nil {
		shown.User = url.User(parsed.User.Username())
	}
	client := &http.Client{
		// No connection is left open between runs, and the node is spared the compressing.
		Transport:     &http.Transport{TLSClientConfig: endpoint.Certificates(), DisableKeepAlives: true, DisableCompression: true},
		Timeout:       scrapeTimeout,
		CheckRedirect: link.NoRedirect,
	}
	return &Exporter{shown.String(), func(ctx context.Context) (*http.Response, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
		if err != nil {
			return nil, err
		}
		if password, _ := parsed.User.Password(); parsed.User != nil {
			request.SetBasicAuth(parsed.User.Username(), password)
		}
		return client.Do(request)
	}}, nil
}

// String is the URL without its password.
func (e *Exporter) String() string { return e.shown }

// scrape is the wanted metrics of one node, with the labels of its identity.
type scrape struct {
	values        map[string]float64
	node, cluster string
}

func (e *Exporter) scrape(ctx context.Context) (scrape, error) {
	response, err := e.get(ctx)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if err != nil {
		return scrape{}, fmt.Errorf("%s cannot be reached: %w; is the plugin rabbitmq_prometheus enabled?", e, err) //nolint:staticcheck // it ends in a question
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return scrape{}, fmt.Errorf("%s answered %d %s; %s", e, response.StatusCode, http.StatusText(response.StatusCode), urlForm)
	}
	s, err := parseScrape(response.Body)
	if err != nil {
		return scrape{}, fmt.Errorf("reading %s: %w", e, err)
	}
	return s, nil
}

// parseScrape parses only the few lines that it needs, out of a thousand or more.
func parseScrape(body io.Reader) (scrape, error) {
	var kept bytes.Buffer
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, longestLine)
	for lines.Scan() {
		line := lines.Bytes()
		if end := bytes.IndexAny(line, " {"); end > 0 && slices.Contains(wantedMetrics, string(line[:end])) {
			kept.Write(line)
			kept.WriteByte('\n')
		}
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(&kept)
	if err = errors.Join(lines.Err(), err); err != nil {
		return scrape{}, err
	}
	s := scrape{values: map[string]float64{}}
	for name, family := range families {
		metric := family.GetMetric()[0]
		s.values[name] = metric.GetUntyped().GetValue()
		for _, label := range metric.GetLabel() {
			switch {
			case name == identity && label.GetName() == "rabbitmq_node":
				s.node = label.GetValue()
			case name == identity && label.GetName() == "rabbitmq_cluster":
				s.cluster = label.GetValue()
			}
		}
	}
	return s, nil
}
