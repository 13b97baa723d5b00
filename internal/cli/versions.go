package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"dlxbench/internal/broker"
)

const versionFlag = "broker-version"

// brokerVersions returns the versions asked for, or just "" for any. It checks them all
// at once, so that a mistake in the last does not wait for the runs on the first.
func brokerVersions(c *cli.Context) ([]string, error) {
	var versions []string
	for version := range strings.SplitSeq(strings.Join(c.StringSlice(versionFlag), ","), ",") {
		version = strings.TrimSpace(version)
		switch err := broker.CheckVersion(version); {
		case c.IsSet(versionFlag) && err != nil:
			return nil, fmt.Errorf("--%s: %w", versionFlag, err)
		case slices.Contains(versions, version):
			return nil, fmt.Errorf("--%s: %s is given twice; give it once", versionFlag, version)
		}
		versions = append(versions, version)
	}
	return versions, nil
}
