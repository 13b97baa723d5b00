package tui

import (
	"fmt"

	"dlxbench/report"
	"dlxbench/result"
)

// brokerUse follows the broker's version in the header; it is "" where that is not measured.
func brokerUse(now *result.BrokerSample) string {
	if now == nil {
		return ""
	}
	text := fmt.Sprintf(" · CPU %.0f%%", 100*now.Cores)
	if now.Memory != nil {
		text += " · " + report.Bytes(*now.Memory)
	}
	return text
}
