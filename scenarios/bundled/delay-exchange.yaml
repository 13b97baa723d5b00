# Does a failed message that is published to a delay exchange come back?
#
# The TTL is the tutorial's. With --time-scale 60 a variant takes under 20s.
name: delay-exchange
description: "Tutorial pattern: auto-ack, and publish failures to a delay exchange"
duration: 5m
drain: 15m

exchanges:
  WorkExchange: {type: direct}
  DelayExchange: {type: direct}

queues:
  WorkQueue: {bind: [{exchange: WorkExchange, key: RK}]}
  DelayQueue:
    ttl: 180s
    bind: [{exchange: DelayExchange, key: RK}]
    dead_letter: {exchange: WorkExchange}

publishers:
  shop: {to: {exchange: WorkExchange, key: RK}, rate: 100}

consumers:
  workers:
    queue: WorkQueue
    fail: {poison: 5%, transient: 5%}

variants:
  # The empty key matches no binding. The broker confirms the publish and discards it.
  as-written:
    expect: fail
    consumers:
      workers:
        ack: auto
        on_failure:
          steps:
            - {do: republish, to: {exchange: DelayExchange, key: ""}}
  # Use the bound key, ack only after the confirm, and park after three retries.
  fixed:
    queues:
      DeadQueue: {}
    consumers:
      workers:
        on_failure:
          steps:
            - {times: 3, do: republish, to: {exchange: DelayExchange, key: RK}}
            - {do: republish, to: DeadQueue}
