# How late does a TTL of 10ms to 10s fire, on classic and quorum queues, idle
# (80 messages a second in all) and loaded (2,000)?
#
# Each ttl.* queue expires into one whose consumer keeps up. Read the lateness
# of each. Do not use --time-scale: it would change the TTLs under test.
name: ttl-accuracy
description: How late TTLs of 10ms to 10s fire on classic and quorum queues, idle and loaded
duration: 4s
drain: 20s

queues:
  ttl.10ms: {ttl: 10ms, dead_letter: {queue: due}}
  ttl.100ms: {ttl: 100ms, dead_letter: {queue: due}}
  ttl.1s: {ttl: 1s, dead_letter: {queue: due}}
  ttl.10s: {ttl: 10s, dead_letter: {queue: due}}
  due: {}

publishers:
  10ms: {to: ttl.10ms, rate: 20}
  100ms: {to: ttl.100ms, rate: 20}
  1s: {to: ttl.1s, rate: 20}
  10s: {to: ttl.10s, rate: 20}

consumers:
  timer: {queue: due, prefetch: 1000}

x-loaded: &loaded {10ms: {rate: 500}, 100ms: {rate: 500}, 1s: {rate: 500}, 10s: {rate: 500}}
x-quorum: &quorum {ttl.10ms: {type: quorum}, ttl.100ms: {type: quorum}, ttl.1s: {type: quorum}, ttl.10s: {type: quorum}}

variants:
  classic-idle: {}
  classic-loaded: {publishers: *loaded}
  quorum-idle: {queues: *quorum}
  quorum-loaded: {queues: *quorum, publishers: *loaded}
