# With a fanout dead-letter exchange in place, what does each way of handling a
# failure do to the bad messages, and to the good ones behind them?
#
# The 30s retry is the tutorial's. With --time-scale 30 a variant takes under 20s.
name: fanout-dlx
description: "Tutorial pattern: a fanout dead-letter exchange under requeue, drop, reject, a retry queue and a ladder"
duration: 4m
drain: 4m

exchanges:
  dlx: {type: fanout}

queues:
  orders: {dead_letter: {exchange: dlx}}
  orders.dead: {bind: [{exchange: dlx}]}

publishers:
  shop: {to: orders, rate: 100}

consumers:
  workers:
    queue: orders
    prefetch: 2
    work: 1ms
    fail: {poison: 5%, transient: 5%}

variants:
  # Poison takes both prefetch slots and blocks the queue.
  requeue: {expect: fail, consumers: {workers: {strategy: requeue}}}
  # Failures vanish, even those that a second attempt would have cured.
  drop: {expect: fail, consumers: {workers: {strategy: drop}}}
  # Failures are kept in orders.dead, curable or not.
  dlx: {consumers: {workers: {on_failure: {steps: [{do: reject}]}}}}
  # Three retries 30s apart: only poison is parked.
  retry:
    queues:
      orders.retry: {ttl: 30s, dead_letter: {queue: orders}}
    consumers:
      workers:
        on_failure:
          steps:
            - {times: 3, do: republish, to: orders.retry}
            - {do: reject}
  # The same, but a passing failure is cured sooner.
  ladder:
    queues:
      orders.retry.5s: {ttl: 5s, dead_letter: {queue: orders}}
      orders.retry.30s: {ttl: 30s, dead_letter: {queue: orders}}
      orders.retry.2m: {ttl: 2m, dead_letter: {queue: orders}}
    consumers:
      workers:
        on_failure:
          steps:
            - {do: republish, to: orders.retry.5s}
            - {do: republish, to: orders.retry.30s}
            - {do: republish, to: orders.retry.2m}
            - {do: reject}
