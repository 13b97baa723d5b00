# Which messages survive a restart of the broker?
#
# The consumers pause at 2 s, so the queue holds a backlog when the broker is
# restarted at 4 s. Compare lost, duplicates and recovery. For a crash in
# place of an orderly stop:
#   --set 'faults[1].do=broker-kill'
name: broker-restart
description: A restart under a backlog, with classic against quorum queues and persistent against transient messages
duration: 25s

queues:
  orders: {type: classic}

publishers:
  shop: {to: orders, rate: 200}

consumers:
  workers: {queue: orders, count: 2, prefetch: 20, work: 1ms}

faults:
  - {at: 2s, do: consumer-pause, for: 6s}
  - {at: 4s, do: broker-restart}

variants:
  # A durable queue keeps its persistent messages.
  classic-persistent: {}
  # The queue comes back empty: its backlog is lost, although every publish was confirmed.
  classic-transient: {expect: fail, publishers: {shop: {persistent: false}}}
  quorum-persistent: {queues: {orders: {type: quorum}}}
  # A quorum queue writes every message to disk, whatever its delivery mode.
  quorum-transient: {queues: {orders: {type: quorum}}, publishers: {shop: {persistent: false}}}
