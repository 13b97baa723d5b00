# What does a crashing consumer lose, and what does it do twice?
#
# The consumers crash every three seconds and stay down for one. They
# run near capacity, so each crash finds a backlog. A fifth of the messages fail
# once and are republished to a wait queue. Compare lost and duplicates.
# Two variants lose messages, so the run exits with 1.
name: consumer-crash
description: Crashing consumers, with manual against auto ack and confirm-first against ack-first republishing
duration: 15s

queues:
  orders: {}
  orders.retry: {ttl: 500ms, dead_letter: {queue: orders}}

publishers:
  shop: {to: orders, rate: 200}

consumers:
  workers:
    queue: orders
    count: 2
    prefetch: 20
    work: 7ms

faults:
  - {at: 2s, do: consumer-crash, for: 1s, every: 3s}

variants:
  # The broker takes back whatever was not acked: nothing is lost.
  manual-ack: {}
  # The broker forgets a message as it sends it, so a crash loses all that the consumer had buffered.
  auto-ack: {consumers: {workers: {ack: auto}}}
  # A crash between the republish and the ack leaves two copies: duplicates, and no loss.
  confirm-first:
    consumers:
      workers:
        fail: {transient: 20%}
        on_failure: {steps: [{do: republish, to: orders.retry, order: confirm-first}]}
  # A crash between the ack and the republish leaves none.
  ack-first:
    consumers:
      workers:
        fail: {transient: 20%}
        on_failure: {steps: [{do: republish, to: orders.retry, order: ack-first}]}
