package result

import "slices"

// The finding codes. Package judge says when each is raised.
const (
	RateNotReached       = "rate-not-reached"
	HarnessSaturated     = "harness-saturated"
	PolicyInterference   = "policy-interference"
	MessagesLost         = "messages-lost"
	ExchangeMissing      = string(MissingExchange)
	KeyUnroutable        = string(Unroutable)
	ExpiriesCycle        = string(ExpiryCycle)
	QueueExpired         = "queue-expired"
	OverflowRefused      = "overflow-refused"
	PoisonLoop           = "poison-loop"
	UnboundedRetry       = "unbounded-retry"
	RetryStorm           = "retry-storm"
	BacklogGrowing       = "backlog-growing"
	HeadOfLine           = "head-of-line"
	EarlyExpiry          = "early-expiry"
	DeadLettersGrowing   = "dlq-growing"
	GoodDropped          = "good-dropped"
	GoodStuck            = "good-stuck"
	GoodPending          = "good-pending"
	PublishReturned      = "publish-returned"
	Unconfirmed          = "unconfirmed"
	ConsumersIdle        = "consumers-idle"
	RetryFansOut         = "retry-fans-out"
	DeadLettersHeld      = "dead-letters-held"
	LimitNotEnforced     = "limit-not-enforced"
	ConsumerTimeout      = "consumer-timeout"
	AckBeforeDone        = "ack-before-done"
	AckBeforeRepublish   = "ack-before-republish"
	UnconfirmedRepublish = "unconfirmed-republish"
	NotPersistent        = "not-persistent"
	CrashLoop            = "crash-loop"
	PoisonDropped        = "poison-dropped"
	PoisonPending        = "poison-pending"
	LostAtStop           = "lost-at-stop"
	NoReconnect          = "no-reconnect"
	UnlimitedPrefetch    = "unlimited-prefetch"
	NoProof              = "no-proof"
	ResultsAssumed       = "results-assumed"
	ServiceExited        = "service-exited"
	ScaledLimit          = "time-scale-limit"
)

// Has tells whether a run has a finding with this code.
func (r *Run) Has(code string) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Code == code })
}
