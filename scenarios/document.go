package scenarios

import "dlxbench/result"

// These structs are the language as written: one field a key. Beside the yaml
// tag, the decoder holds a value to `enum` (its keywords), `range` (least and
// greatest), `most` (items) and `need` ("key" to be given, "positive" if given).
// A field is a pointer where leaving it out differs from giving its zero.

type document struct {
	origin      `yaml:"-"`
	Name        name                `yaml:"name,omitempty"`
	Description string              `yaml:"description,omitempty"`
	Duration    duration            `yaml:"duration,omitempty" need:"positive"`
	Warmup      duration            `yaml:"warmup,omitempty"`
	Drain       *duration           `yaml:"drain,omitempty"`
	Seed        *int64              `yaml:"seed,omitempty"`
	MaxBacklog  byteSize            `yaml:"max_backlog,omitempty" need:"positive"`
	Nodes       int                 `yaml:"nodes,omitempty" need:"positive"`
	Definitions string              `yaml:"definitions,omitempty"`
	Exchanges   named[exchangeDoc]  `yaml:"exchanges,omitempty" most:"10000"`
	Queues      named[queueDoc]     `yaml:"queues,omitempty" most:"10000"`
	Publishers  named[publisherDoc] `yaml:"publishers,omitempty" most:"4000" need:"key"`
	Consumers   named[consumerDoc]  `yaml:"consumers,omitempty" most:"10000"`
	Services    named[serviceDoc]   `yaml:"services,omitempty" most:"100"`
	Faults      []faultDoc          `yaml:"faults,omitempty" most:"1000"`
	Replays     named[replayDoc]    `yaml:"replays,omitempty" most:"1000"`
	Checks      []checkDoc          `yaml:"checks,omitempty" most:"1000"`
	Allow       []name              `yaml:"allow,omitempty,flow" most:"100"`
	Expect      result.Verdict      `yaml:"expect,omitempty" enum:"pass fail"`
	// Variants are laid over the tree before it is decoded; only their names are written here.
	Variants named[struct{}] `yaml:"variants,omitempty"`
}

type exchangeDoc struct {
	origin    `yaml:"-"`
	Type      ExchangeType  `yaml:"type,omitempty" enum:"direct fanout topic headers"`
	Alternate *exchangeName `yaml:"alternate,omitempty"`
	Bind      []bindingDoc  `yaml:"bind,omitempty"`
	Arguments table         `yaml:"arguments,omitempty"`
}

type bindingDoc struct {
	origin    `yaml:"-"`
	Exchange  exchangeName `yaml:"exchange" need:"key"`
	Key       routingKey   `yaml:"key,omitempty"`
	Arguments table        `yaml:"arguments,omitempty"`
}

type queueDoc struct {
	origin          `yaml:"-"`
	Type            QueueType        `yaml:"type,omitempty" enum:"classic quorum"`
	Durable         *bool            `yaml:"durable,omitempty"`
	Exclusive       bool             `yaml:"exclusive,omitempty"`
	AutoDelete      bool             `yaml:"auto_delete,omitempty"`
	Role            Role             `yaml:"role,omitempty" enum:"work wait dead"`
	TTL             *millis          `yaml:"ttl,omitempty"`
	Expires         millis           `yaml:"expires,omitempty" need:"positive"`
	MaxLength       *int64           `yaml:"max_length,omitempty" range:"0 1000000000000"`
	MaxBytes        *byteSize        `yaml:"max_bytes,omitempty" range:"0 1125899906842624"`
	Overflow        Overflow         `yaml:"overflow,omitempty" enum:"drop-head reject-publish reject-publish-dlx"`
	DeliveryLimit   *int64           `yaml:"delivery_limit,omitempty" range:"-1 1000000000"`
	MaxPriority     int              `yaml:"max_priority,omitempty" range:"1 255"`
	DelayedRetry    *delayedRetryDoc `yaml:"delayed_retry,omitempty,flow"`
	ConsumerTimeout millis           `yaml:"consumer_timeout,omitempty" need:"positive"`
	DeadLetter      *deadLetterDoc   `yaml:"dead_letter,omitempty,flow"`
	Bind            []bindingDoc     `yaml:"bind,omitempty"`
	Arguments       table            `yaml:"arguments,omitempty"`
}

type delayedRetryDoc struct {
	origin `yaml:"-"`
	Type   Returns `yaml:"type,omitempty" enum:"all failed returned disabled"`
	Min    millis  `yaml:"min,omitempty" need:"positive"`
	Max    millis  `yaml:"max,omitempty" need:"positive"`
}

// targetDoc is a queue, or an exchange with a key.
type targetDoc struct {
	origin   `yaml:"-"`
	Queue    name          `yaml:"queue,omitempty"`
	Exchange *exchangeName `yaml:"exchange,omitempty"`
	Key      *routingKey   `yaml:"key,omitempty"`
}

type deadLetterDoc struct {
	origin      `yaml:"-"`
	Queue       name          `yaml:"queue,omitempty"`
	Exchange    *exchangeName `yaml:"exchange,omitempty"`
	Key         *routingKey   `yaml:"key,omitempty"`
	AtLeastOnce bool          `yaml:"at_least_once,omitempty"`
}

type publisherDoc struct {
	origin       `yaml:"-"`
	To           targetDoc     `yaml:"to,flow" need:"key"`
	Rate         pace          `yaml:"rate,omitempty" need:"positive"`
	Stages       []stageDoc    `yaml:"stages,omitempty" most:"10000"`
	Arrivals     string        `yaml:"arrivals,omitempty" enum:"even poisson"`
	Messages     int64         `yaml:"messages,omitempty" range:"1 1000000000000"`
	Count        int           `yaml:"count,omitempty" range:"1 10000"`
	InFlight     int           `yaml:"in_flight,omitempty" range:"1 1000000"`
	Size         []byteSize    `yaml:"size,omitempty,flow" range:"16 134217728"`
	Body         string        `yaml:"body,omitempty"`
	Template     templateText  `yaml:"template,omitempty"`
	TemplateFile string        `yaml:"template_file,omitempty"`
	Malformed    *malformedDoc `yaml:"malformed,omitempty"`
	Properties   propertiesDoc `yaml:"properties,omitempty"`
	Expiration   []millis      `yaml:"expiration,omitempty,flow"`
	Priority     []int         `yaml:"priority,omitempty,flow" range:"0 255"`
	Persistent   *bool         `yaml:"persistent,omitempty"`
	Headers      table         `yaml:"headers,omitempty"`
}

type malformedDoc struct {
	origin   `yaml:"-"`
	Share    share         `yaml:"share" need:"key"`
	Template *templateText `yaml:"template,omitempty"`
}

type propertiesDoc struct {
	origin          `yaml:"-"`
	ContentType     templateText `yaml:"content_type,omitempty"`
	ContentEncoding templateText `yaml:"content_encoding,omitempty"`
	MessageID       templateText `yaml:"message_id,omitempty"`
	CorrelationID   templateText `yaml:"correlation_id,omitempty"`
	ReplyTo         templateText `yaml:"reply_to,omitempty"`
	Type            templateText `yaml:"type,omitempty"`
	AppID           templateText `yaml:"app_id,omitempty"`
}

type stageDoc struct {
	origin `yaml:"-"`
	For    duration `yaml:"for" need:"key positive"`
	Rate   *rate    `yaml:"rate,omitempty"`
	RampTo *rate    `yaml:"ramp_to,omitempty"`
}

type consumerDoc struct {
	origin    `yaml:"-"`
	Queue     name          `yaml:"queue" need:"key"`
	Count     int           `yaml:"count,omitempty" range:"1 10000"`
	Prefetch  int           `yaml:"prefetch,omitempty" range:"1 65535"`
	Work      workDoc       `yaml:"work,omitempty,flow"`
	Ack       string        `yaml:"ack,omitempty" enum:"manual auto"`
	Fail      failDoc       `yaml:"fail,flow"`
	Strategy  *strategyDoc  `yaml:"strategy,omitempty"`
	OnFailure *onFailureDoc `yaml:"on_failure,omitempty"`
}

type serviceDoc struct {
	origin       `yaml:"-"`
	Command      []string    `yaml:"command,omitempty,flow"`
	Env          environment `yaml:"env,omitempty"`
	Listen       string      `yaml:"listen,omitempty"`
	Count        int         `yaml:"count,omitempty" range:"1 1000"`
	Queue        name        `yaml:"queue" need:"key"`
	Done         *doneDoc    `yaml:"done,omitempty,flow"`
	Work         workDoc     `yaml:"work,omitempty,flow"`
	Fail         failDoc     `yaml:"fail,flow"`
	StartTimeout duration    `yaml:"start_timeout,omitempty" need:"positive"`
}

type failDoc struct {
	origin       `yaml:"-"`
	Poison       share `yaml:"poison,omitempty"`
	Transient    share `yaml:"transient,omitempty"`
	Times        int   `yaml:"times,omitempty" range:"1 1000000"`
	Random       share `yaml:"random,omitempty"`
	OverCapacity rate  `yaml:"over_capacity,omitempty" need:"positive"`
}

// strategyDoc has the keys of every strategy; the table in strategy.go says which takes which.
type strategyDoc struct {
	origin  `yaml:"-"`
	Type    name     `yaml:"type" need:"key"`
	Delay   millis   `yaml:"delay,omitempty" need:"positive"`
	Delays  []millis `yaml:"delays,omitempty" most:"999" need:"positive"`
	Factor  factor   `yaml:"factor,omitempty"`
	Max     millis   `yaml:"max,omitempty" need:"positive"`
	Jitter  share    `yaml:"jitter,omitempty"`
	Retries *int     `yaml:"retries,omitempty" range:"0 1000000"`
}

type onFailureDoc struct {
	origin  `yaml:"-"`
	Label   name      `yaml:"label,omitempty"`
	Counter Counter   `yaml:"counter,omitempty" enum:"header x-death x-death-sum x-death-length x-delivery-count x-acquired-count redelivered memory"`
	Steps   []stepDoc `yaml:"steps" most:"1000" need:"key"`
}

type stepDoc struct {
	origin     `yaml:"-"`
	Times      int        `yaml:"times,omitempty" range:"1 1000000"`
	Do         Action     `yaml:"do" enum:"requeue reject drop republish hold crash" need:"key"`
	With       string     `yaml:"with,omitempty" enum:"nack reject"`
	To         *targetDoc `yaml:"to,omitempty,flow"`
	Expiration *millis    `yaml:"expiration,omitempty"`
	Jitter     share      `yaml:"jitter,omitempty"`
	Headers    string     `yaml:"headers,omitempty" enum:"copy drop"`
	Order      string     `yaml:"order,omitempty" enum:"confirm-first ack-first"`
	Declare    bool       `yaml:"declare,omitempty"`
	For        duration   `yaml:"for,omitempty"`
}

// faultDoc has the keys of every fault; the table in fault.go says which takes which.
type faultDoc struct {
	origin  `yaml:"-"`
	At      duration    `yaml:"at" need:"key"`
	Do      FaultKind   `yaml:"do" need:"key" enum:"consumer-crash consumer-stop crash-point channel-close consumer-pause consumer-slow dependency-outage connection-cut network-stall network-delay broker-kill broker-restart broker-freeze memory-alarm exec"`
	For     duration    `yaml:"for,omitempty" need:"positive"`
	Every   duration    `yaml:"every,omitempty" need:"positive"`
	Target  string      `yaml:"target,omitempty"`
	Work    workDoc     `yaml:"work,omitempty,flow" need:"positive"`
	Delay   duration    `yaml:"delay,omitempty" need:"positive"`
	Command []string    `yaml:"command,omitempty,flow"`
	Undo    []string    `yaml:"undo,omitempty,flow"`
	Path    MessagePath `yaml:"path,omitempty" enum:"success retry park redelivery"`
	Point   Point       `yaml:"point,omitempty" enum:"delivery dependency before-ack after-ack before-reject after-reject before-publish after-publish withheld-publish"`
	Attempt int         `yaml:"attempt,omitempty" range:"0 1000000"`
}

type replayDoc struct {
	origin  `yaml:"-"`
	From    name      `yaml:"from" need:"key"`
	To      targetDoc `yaml:"to,flow" need:"key"`
	At      duration  `yaml:"at" need:"key"`
	Rate    rate      `yaml:"rate" need:"key positive"`
	Headers string    `yaml:"headers,omitempty" enum:"copy drop"`
}
