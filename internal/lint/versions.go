package lint

import "dlxbench/internal/rabbit"

// eras has a release for each stretch in which the rules stay the same, newest first.
var eras = []rabbit.Version{rabbit.V4_3, rabbit.V4_0, rabbit.V3_13}

// spans words a set of eras, with a bit for each. All of them need no word.
var spans = [...]string{
	0b001: "from 4.3", 0b010: "4.0 to 4.2", 0b100: "before 4.0",
	0b011: "from 4.0", 0b110: "before 4.3", 0b101: "before 4.0 and from 4.3", 0b111: "",
}

// onVersions finds what holds on a broker's version. If that is not known it tries each era, and says on which
// a finding holds. Only what holds on the newest stays certain, since that is the one that users install.
func onVersions(brokerVersion string, find func(rabbit.Version) []Finding) (findings []Finding) {
	if version, known := rabbit.ParseVersion(brokerVersion); known {
		return find(version)
	}
	var holds []int
	index := map[[3]string]int{}
	for era, version := range eras {
		for _, f := range find(version) {
			id := [3]string{f.Code, f.Queue, f.Message}
			i, seen := index[id]
			if !seen {
				if era > 0 && f.Certainty == Certain {
					f.Certainty = Possible
				}
				i, index[id] = len(findings), len(findings)
				findings, holds = append(findings, f), append(holds, 0)
			}
			holds[i] |= 1 << era
		}
	}
	for i := range findings {
		findings[i].Versions = spans[holds[i]]
	}
	return findings
}
