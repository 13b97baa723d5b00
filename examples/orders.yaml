# The scenario that the manual's commands use. Copy it, and put in your own numbers.
name: orders
duration: 10s
warmup: 2s
queues:
  orders: {type: quorum}
publishers:
  shop: {to: orders, rate: 200}
consumers:
  workers:
    queue: orders
    count: 4
    work: 10ms
    fail: {poison: 1%, transient: 10%}
    strategy: {type: delay, delay: 1s, retries: 3}
checks:
  - latency.p99 < 250ms
  - good.parked == 0
