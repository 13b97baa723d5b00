package runner

import "dlxbench/scenarios"

// retriesHeader is the imitated application's own count.
const retriesHeader = "x-retry-count"

// counters give the number of earlier failures as each kind of application reads it.
// All of them know of the retries that they made themselves, on this delivery.
var counters = map[scenarios.Counter]func(*consumer, *job) int64{
	scenarios.CountHeader: func(_ *consumer, j *job) int64 { return j.holds + integer(j.headers[retriesHeader]) },
	scenarios.CountXDeath: func(c *consumer, j *job) int64 {
		for _, entry := range deaths(j.headers) {
			if d := readDeath(entry); d.queue == c.queue.spec.name && d.reason == reasonRejected {
				return j.holds + d.count
			}
		}
		return j.holds
	},
	scenarios.CountXDeathSum:     func(_ *consumer, j *job) int64 { return j.holds + int64(j.deaths) },
	scenarios.CountXDeathLength:  func(_ *consumer, j *job) int64 { return j.holds + int64(len(deaths(j.headers))) },
	scenarios.CountDeliveryCount: func(_ *consumer, j *job) int64 { return j.holds + integer(j.headers["x-delivery-count"]) },
	scenarios.CountRedelivered: func(_ *consumer, j *job) int64 {
		if j.redelivered {
			return j.holds + 1
		}
		return j.holds
	},
	scenarios.CountMemory: func(c *consumer, j *job) int64 { return increment(&c.memory, j.id) - 1 },
}
