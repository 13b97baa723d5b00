# What does each strategy cost the broker, on classic and on quorum queues?
#
# Of 1,000 messages a second, 0.2% are poison and 10% fail twice. Compare the
# CPU a message: a broker's memory also holds what earlier variants left.
name: broker-cost
description: The broker's CPU, memory and disk under each strategy, on classic and quorum queues
duration: 6s
drain: 5s

queues:
  orders: {}

publishers:
  shop: {to: orders, rate: 1000}

consumers:
  workers:
    queue: orders
    count: 4
    prefetch: 50
    fail: {poison: 0.2%, transient: 10%, times: 2}

x-quorum: &quorum {orders: {type: quorum}}

variants:
  requeue: {expect: fail, consumers: &requeue {workers: {strategy: requeue}}}
  drop: {expect: fail, consumers: &drop {workers: {strategy: drop}}}
  dlx: {consumers: &dlx {workers: {strategy: dlx}}}
  delay: {consumers: &delay {workers: {strategy: {type: delay, delay: 200ms, retries: 3}}}}
  ladder: {consumers: &ladder {workers: {strategy: {type: ladder, delays: [100ms, 200ms, 400ms]}}}}
  backoff: {consumers: &backoff {workers: {strategy: {type: backoff, delay: 100ms, factor: 2, retries: 3}}}}
  in-process: {consumers: &in-process {workers: {strategy: {type: in-process, delay: 2ms, retries: 3}}}}
  # From RabbitMQ 4.0 a quorum queue would drop the poison after 20 deliveries.
  quorum-requeue: {expect: fail, queues: {orders: {type: quorum, delivery_limit: -1}}, consumers: *requeue}
  quorum-drop: {expect: fail, queues: *quorum, consumers: *drop}
  quorum-dlx: {queues: *quorum, consumers: *dlx}
  quorum-delay: {queues: *quorum, consumers: *delay}
  quorum-ladder: {queues: *quorum, consumers: *ladder}
  quorum-backoff: {queues: *quorum, consumers: *backoff}
  quorum-in-process: {queues: *quorum, consumers: *in-process}
  quorum-delivery-limit: {queues: *quorum, consumers: {workers: {strategy: {type: delivery-limit, retries: 3}}}}
