# When a burst overloads a dependency, do retries help or make it worse?
#
# The dependency takes 200 calls a second and fails the rest. Load is 50 a
# second, with 400 for three seconds. Every variant allows five retries.
# Compare what each parks, and its deliveries per message.
name: retry-storm
description: A burst against a dependency of limited capacity, under a fixed delay, jittered backoff and a ladder
drain: 40s

queues:
  orders: {}

publishers:
  shop:
    to: orders
    stages: [{for: 1s, rate: 50}, {for: 3s, rate: 400}, {for: 8s, rate: 50}]

consumers:
  workers:
    queue: orders
    fail: {over_capacity: 200}

variants:
  # The retries add to the burst and run out before it ends: about a quarter of all messages park.
  fixed-delay: {consumers: {workers: {strategy: {type: delay, delay: 200ms, retries: 5}}}}
  # Longer waits outlast the burst, and far fewer park. The jitter does little: in one
  # wait queue, short expirations are held behind long ones and come back in a bunch.
  jittered-backoff:
    consumers:
      workers:
        strategy: {type: backoff, delay: 1s, factor: 2, max: 4s, jitter: 50%, retries: 5}
  # The same waits without jitter, in a queue each: nothing bunches, and next to nothing parks.
  ladder: {consumers: {workers: {strategy: {type: ladder, delays: [1s, 2s, 4s, 4s, 4s]}}}}
