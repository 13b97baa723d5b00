# Does a consumer that rejects into a 5-minute wait queue, and gives up once the
# x-death list has 3 entries, keep its messages and ever give up?
#
# The TTL is the tutorial's. With --time-scale 100 a variant takes under 20s.
name: wait-queue
description: "Tutorial pattern: reject into a wait queue and count attempts by the length of x-death"
duration: 10m
drain: 20m

exchanges:
  orders: {type: direct}

queues:
  orders.processing:
    bind: [{exchange: orders, key: order.placed}]
    dead_letter: {exchange: orders.wait}
  orders.wait: {ttl: 5m, dead_letter: {exchange: orders, key: order.placed}}
  orders.permanent-dlq: {}

publishers:
  shop: {to: {exchange: orders, key: order.placed}, rate: 100}

consumers:
  workers:
    queue: orders.processing
    fail: {poison: 5%, transient: 5%}
    on_failure:
      counter: x-death-length
      steps:
        - {times: 3, do: reject}
        - {do: republish, to: orders.permanent-dlq}

variants:
  # Nothing declares the exchange orders.wait, so the first reject loses the message.
  as-written: {expect: fail}
  # x-death has one entry per queue and reason: the list stays at 2, and poison never parks.
  exchange-declared: &declared
    expect: fail
    exchanges:
      orders.wait: {type: fanout}
    queues:
      orders.wait: {bind: [{exchange: orders.wait}]}
  # Read the count in this queue's x-death entry.
  fixed:
    <<: *declared
    expect: pass
    consumers:
      workers:
        on_failure:
          counter: x-death
          steps:
            - {times: 3, do: reject}
            - {do: republish, to: orders.permanent-dlq}
