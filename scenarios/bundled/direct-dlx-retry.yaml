# Does a consumer that republishes to a retry queue, and gives up once the
# x-death counts sum to 3, ever give up?
#
# The TTLs are the tutorial's. With --time-scale 30 a variant takes under 20s.
# To see an upgrade change the answer:
#   dlxbench run direct-dlx-retry --variant headers-copied --broker-version 3.13.7,4.2.5 --time-scale 30
name: direct-dlx-retry
description: "Tutorial pattern: republish to a retry queue and count attempts by summing x-death"
duration: 4m
drain: 4m

exchanges:
  orders.dlx: {type: direct}

queues:
  order-queue: {ttl: 60s, dead_letter: {exchange: orders.dlx, key: order-queue}}
  retry.orders: {ttl: 30s, dead_letter: {queue: order-queue}}
  orders.dlq: {bind: [{exchange: orders.dlx, key: order-queue}]}

publishers:
  shop: {to: order-queue, rate: 100}

consumers:
  workers:
    queue: order-queue
    fail: {poison: 5%, transient: 5%}

variants:
  # Each retry is a new message without x-death, so the sum never passes 1.
  as-written:
    expect: fail
    consumers:
      workers:
        on_failure:
          counter: x-death-sum
          steps:
            - {times: 3, do: republish, to: retry.orders, headers: drop}
            - {do: reject}
  # Parks on RabbitMQ 3.13, against this expectation. On 4.2 the broker ignores a client's x-death, and it never does.
  headers-copied:
    expect: fail
    consumers:
      workers:
        on_failure:
          counter: x-death-sum
          steps:
            - {times: 3, do: republish, to: retry.orders, headers: copy}
            - {do: reject}
  # Count in a header of the application's own.
  fixed:
    consumers:
      workers:
        on_failure:
          counter: header
          steps:
            - {times: 3, do: republish, to: retry.orders}
            - {do: reject}
