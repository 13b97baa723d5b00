# What happens to retries while the broker blocks publishers?
#
# A memory alarm lasts from 4 s to 9 s. The broker stops reading from every
# connection that publishes, and a consumer that republishes its failures is
# a publisher too. Compare blocked time, the lateness of waits across the
# alarm, and recovery.
name: memory-alarm
description: A 5 s memory alarm, with retries that the broker dead-letters against retries that the consumer republishes
duration: 15s

queues:
  orders: {}

publishers:
  shop: {to: orders, rate: 200}

consumers:
  workers:
    queue: orders
    count: 2
    work: 1ms
    fail: {transient: 20%, times: 3}

faults:
  - {at: 4s, do: memory-alarm, for: 5s}

variants:
  # A reject is not a publish: the retries under way go on, on time.
  reject: {consumers: {workers: {strategy: {type: delay, delay: 1s, retries: 3}}}}
  # Each republish waits for the alarm to end, so those retries come seconds late.
  republish: {consumers: {workers: {strategy: {type: ladder, delays: [1s, 1s, 1s]}}}}
