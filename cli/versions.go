package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"dlxbench/broker"
)

const versionFlag = "broker-version"

var releaseNumber = regexp.MustCompile(`^\d{1,3}\.\d{1,3}(\.\d{1,3})?$`)

// brokerVersions returns the versions asked for, or just "" for any. It checks them all
// at once, so that a mistake in the last does not wait for the runs on the first.
func brokerVersions(c *cli.Context) ([]string, error) {
	var versions []string
	for version := range strings.SplitSeq(strings.Join(c.StringSlice(versionFlag), ","), ",") {
		version = strings.TrimSpace(version)
		switch {
		case c.IsSet(versionFlag) && !releaseNumber.MatchString(version):
			return nil, fmt.Errorf("--%s: %q is not a RabbitMQ version; write one such as %s", versionFlag, version, broker.DefaultVersion)
		case slices.Contains(versions, version):
			return nil, fmt.Errorf("--%s: %s is given twice; give it once", versionFlag, version)
		}
		versions = append(versions, version)
	}
	return versions, nil
}
