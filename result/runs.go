package result

import "slices"

// GroupRuns keeps the groups, and the runs of each, in the order of play.
func GroupRuns[K comparable](runs []*Run, key func(*Run) K) (groups [][]*Run) {
	at := map[K]int{}
	for _, run := range runs {
		i, known := at[key(run)]
		if !known {
			i, groups = len(groups), append(groups, nil)
			at[key(run)] = i
		}
		groups[i] = append(groups[i], run)
	}
	return groups
}

// BrokerVersions lists those that the runs name, in the order of play.
func (r *Result) BrokerVersions() (versions []string) {
	for _, run := range r.Runs {
		if v := run.Broker.Version; v != "" && !slices.Contains(versions, v) {
			versions = append(versions, v)
		}
	}
	return versions
}
