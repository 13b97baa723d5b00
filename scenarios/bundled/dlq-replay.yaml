# How fast can parked messages be replayed without hurting live traffic?
#
# An outage from 1 s to 6 s parks about 1,000 good messages. From 8 s they are
# shovelled back, beside 200 live messages a second, to consumers that manage
# about 400 a second. Compare the latency of healthy messages, and parked.
name: dlq-replay
description: Parked messages shovelled back after an outage, gently or all at once, beside live traffic
duration: 20s

queues:
  orders: {}

publishers:
  shop: {to: orders, rate: 200}

consumers:
  workers: {queue: orders, count: 2, prefetch: 10, work: 5ms, strategy: dlx}

faults:
  - {at: 1s, do: dependency-outage, for: 5s}

replays:
  shovel: {from: orders.dlq, to: orders, at: 8s, rate: 100}

variants:
  # The messages stay parked.
  no-replay: {replays: null}
  # Within the spare capacity: it takes 10 s, and live messages do not notice.
  gentle: {}
  # Live messages queue for seconds behind the replayed ones.
  flood: {replays: {shovel: {rate: 2000}}}
