# What does each strategy do with the same bad messages, and what does it cost
# the good ones?
#
# Of 200 messages a second, 1% are poison and 4% fail twice. Each strategy that
# limits its retries allows three.
name: all-strategies
description: All eight strategies against the same poison and passing failures
duration: 4s
drain: 5s

queues:
  orders: {}

publishers:
  shop: {to: orders, rate: 200}

consumers:
  workers:
    queue: orders
    count: 2
    prefetch: 20
    work: 1ms
    fail: {poison: 1%, transient: 4%, times: 2}

variants:
  requeue: {expect: fail, consumers: {workers: {strategy: requeue}}}
  # It discards the good messages that fail, with the poison.
  drop: {expect: fail, consumers: {workers: {strategy: drop}}}
  dlx: {consumers: {workers: {strategy: dlx}}}
  delay: {consumers: {workers: {strategy: {type: delay, delay: 400ms, retries: 3}}}}
  ladder: {consumers: {workers: {strategy: {type: ladder, delays: [200ms, 400ms, 800ms]}}}}
  backoff: {consumers: {workers: {strategy: {type: backoff, delay: 200ms, factor: 2, jitter: 20%, retries: 3}}}}
  # Only quorum queues have a delivery limit, so this variant's latency includes their cost.
  delivery-limit:
    queues: {orders: {type: quorum}}
    consumers: {workers: {strategy: {type: delivery-limit, retries: 3}}}
  # The consumer waits with the message, and so does all that it has prefetched.
  in-process: {consumers: {workers: {strategy: {type: in-process, delay: 50ms, retries: 3}}}}
