# What does a crashing consumer lose, and what does it do twice?
#
# The consumers crash every three seconds and stay down for half a second. In the
# first pair of variants they hang just before, so each crash finds messages
# buffered. In the second, a fifth of the messages fail once and are republished
# to a wait queue. Compare lost and duplicates.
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
    work: 2ms

faults:
  - &crash {at: 2s, do: consumer-crash, for: 500ms, every: 3s}

variants:
  # The broker takes back whatever was not acked: nothing is lost.
  manual-ack:
    faults: &hang-then-crash [{at: 1.7s, do: consumer-pause, for: 800ms, every: 3s}, *crash]
  # The broker forgets a message as it sends it, so a crash loses all that the consumer had buffered.
  auto-ack: {expect: fail, faults: *hang-then-crash, consumers: {workers: {ack: auto}}}
  # A crash between the republish and the ack leaves two copies: duplicates, and no loss.
  confirm-first:
    consumers:
      workers:
        fail: {transient: 20%}
        on_failure: {steps: [{do: republish, to: orders.retry, order: confirm-first}]}
  # A crash between the ack and the republish leaves none.
  ack-first:
    expect: fail
    consumers:
      workers:
        fail: {transient: 20%}
        on_failure: {steps: [{do: republish, to: orders.retry, order: ack-first}]}
