# What happens to replies when the client that asked for them has gone, and its
# reply queue has x-expires?
#
# Publishing does not keep a queue alive, and a queue that expires dead-letters nothing.
name: queue-expiry
description: What an abandoned reply queue takes with it when it expires
duration: 6s
drain: 5s

queues:
  replies: {role: work, expires: 3s, dead_letter: {queue: replies.dlq}}
  replies.dlq: {}

publishers:
  server: {to: replies, rate: 100}

variants:
  # A consumer keeps the queue alive.
  consumed: {consumers: {client: {queue: replies}}}
  # After 3s the queue goes with all that it holds. Later replies have nowhere to go.
  abandoned: {expect: fail}
  # A message TTL saves those that expire before the queue does.
  abandoned-with-ttl: {expect: fail, queues: {replies: {ttl: 500ms}}}
