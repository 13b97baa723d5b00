package scenarios

// expandDeliveryLimit requeues until the broker dead-letters into Q.dlq. A limit of n
// allows n returns, so n+1 attempts. From RabbitMQ 4.3 only basic.reject counts toward it.
func expandDeliveryLimit(e *expansion) OnFailure {
	e.rejectInto(e.parkingQueue())
	work, limit := e.work(), int64(e.retries())
	switch {
	case work.Type != Quorum:
		e.fail(e.doc.at("type"), "strategy %s needs a quorum queue, and %q is classic; give it type: quorum", e.kind, work.Name)
	case work.DeliveryLimit == nil:
		work.DeliveryLimit = &limit
	case *work.DeliveryLimit != limit:
		e.fail(e.doc.at("retries"), "strategy %s with %d retries needs that delivery_limit, but %q has %d; make them equal", e.kind, limit, work.Name, *work.DeliveryLimit)
	}
	return OnFailure{Counter: CountDeliveryCount, Steps: []Step{{Times: 1, Do: Requeue, WithReject: true}}}
}
