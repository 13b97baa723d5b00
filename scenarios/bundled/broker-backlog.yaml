# What do messages that wait for a retry cost the broker?
#
# They go straight into a wait queue that holds them for a day. For a million,
# add --set publishers.failures.messages=1000000.
name: broker-backlog
description: The broker's memory and disk while messages pile up in a wait queue, classic and quorum
drain: 1s

queues:
  orders: {}
  orders.wait: {role: wait, ttl: 24h, dead_letter: {queue: orders}}

publishers:
  failures: {to: orders.wait, rate: max, messages: 20000}

variants:
  classic: {}
  quorum: {queues: {orders.wait: {type: quorum}}}
