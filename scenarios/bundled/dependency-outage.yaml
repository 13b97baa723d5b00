# Which strategy survives a 10 s outage without parking good messages?
#
# Every attempt fails from 2 s to 12 s. No message is bad, so each one that is
# parked is a good one. Compare parked, deliveries per message and recovery.
# Healthy latency leaves out the messages that failed, so it flatters the variants that fail most.
name: dependency-outage
description: A dependency that is down for 10 s, under no retries, short retries, a long ladder and retries in the consumer
duration: 18s

queues:
  orders: {}

publishers:
  shop: {to: orders, rate: 200}

consumers:
  workers: {queue: orders, count: 4, work: 1ms}

faults:
  - {at: 2s, do: dependency-outage, for: 10s}

variants:
  # Parks all that arrives during the outage.
  dlx: {consumers: {workers: {strategy: dlx}}}
  # Three retries cover 3 s, so only the last 3 s of the outage are saved.
  short-delay: {consumers: {workers: {strategy: {type: delay, delay: 1s, retries: 3}}}}
  # The rungs add up to more than the outage: nothing parks.
  ladder: {consumers: {workers: {strategy: {type: ladder, delays: [1s, 2s, 4s, 5s]}}}}
  # Each consumer holds one message and the rest wait in the queue: nothing parks, and the dependency gets few calls.
  in-process: {consumers: {workers: {strategy: {type: in-process, delay: 1s, retries: 12}}}}
