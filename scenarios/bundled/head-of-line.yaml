# Can messages with different expirations share a wait queue?
#
# A message expires only at the head of its queue, so one that asks for 200ms
# behind one that asks for 3s is about 2.8s late. Read p99 of the lateness: the
# long half are on time, and so is the median.
name: head-of-line
description: How late a short expiration fires behind a long one, against one queue per delay
duration: 5s
drain: 10s

queues:
  due: {}

consumers:
  timer: {queue: due}

variants:
  one-queue:
    queues:
      wait: {dead_letter: {queue: due}}
    publishers:
      mixed: {to: wait, rate: 100, expiration: [3s, 200ms]}
  queue-per-delay:
    queues:
      wait.3s: {dead_letter: {queue: due}}
      wait.200ms: {dead_letter: {queue: due}}
    publishers:
      long: {to: wait.3s, rate: 50, expiration: 3s}
      short: {to: wait.200ms, rate: 50, expiration: 200ms}
