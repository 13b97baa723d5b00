package client

import (
	"dlxbench/internal/retry"
	"dlxbench/runner/internal/envelope"
	"dlxbench/runner/internal/field"
	"dlxbench/runner/internal/observe"
)

// retriesHeader is the imitated application's own count.
const retriesHeader = "x-retry-count"

// evidenceIn is what an application reads from the headers of a delivery from a queue.
func evidenceIn(headers field.Table, queue string) (e retry.Evidence) {
	for name, v := range headers.All() {
		switch name {
		case retriesHeader:
			e.Header = v.Integer()
		case "x-delivery-count":
			e.DeliveryCount = v.Integer()
		case "x-acquired-count":
			e.AcquiredCount = v.Integer()
		}
	}
	for death := range envelope.Deaths(headers) {
		e.Deaths, e.DeathEntries = e.Deaths+death.Count, e.DeathEntries+1
		if e.Rejections == 0 && death.Queue == queue && death.Reason == observe.ReasonRejected {
			e.Rejections = death.Count
		}
	}
	return e
}
