# How fast does a dead-letter queue that nobody reads fill, and what slows it?
#
# Of 500 messages a second, about 10 are poison and 40 fail once.
name: dlq-growth
description: How fast an unread dead-letter queue fills, with retries, a length cap or no consumer at all
duration: 8s
drain: 10s

queues:
  orders: {}

publishers:
  shop: {to: orders, rate: 500}

consumers:
  workers:
    queue: orders
    fail: {poison: 2%, transient: 8%}

variants:
  # Every failure is parked: about 50 a second.
  no-retry: {consumers: {workers: {strategy: dlx}}}
  # Only poison is: about 10 a second.
  retry: {consumers: {workers: {strategy: {type: delay, delay: 500ms, retries: 2}}}}
  # The queue stops at 50 by dropping its oldest messages, most of which are good.
  capped:
    expect: fail
    queues:
      orders: {dead_letter: {queue: orders.dlq}}
      orders.dlq: {max_length: 50}
  # With the consumers gone, a TTL moves all 500 a second into it.
  no-consumer:
    queues:
      orders: {ttl: 1s, dead_letter: {queue: orders.dlq}}
      orders.dlq: {}
    consumers: {workers: null}
