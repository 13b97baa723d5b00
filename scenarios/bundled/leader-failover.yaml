# Do dead letters survive the death of a quorum queue's leader?
#
# Three nodes; a fifth of the messages are rejected into a quorum dead-letter
# queue. The node that leads the work queue is killed at 5 s, and started again
# 3 s later. Compare lost, duplicates, the latency maximum and recovery.
name: leader-failover
description: A killed leader in a cluster of three, with at-most-once against at-least-once dead-lettering
nodes: 3
duration: 20s

queues:
  orders: {type: quorum, dead_letter: {queue: orders.dlq}}
  orders.dlq: {type: quorum}

publishers:
  shop: {to: orders, rate: 300}

consumers:
  workers:
    queue: orders
    count: 3
    work: 1ms
    fail: {poison: 20%}

faults:
  - {at: 5s, do: broker-kill, target: "leader:orders", for: 3s}

variants:
  # RabbitMQ's default. Only a rejected message that is between the two queues at the kill
  # can be lost. How many is a matter of timing, and often none, so the loss is allowed here.
  at-most-once: {allow: [messages-lost]}
  # The work queue keeps a dead letter until the dead-letter queue confirms it: none is lost.
  at-least-once:
    queues:
      orders: {overflow: reject-publish, dead_letter: {at_least_once: true}}
