# Where do messages go when a queue is full, and does the publisher hear of it?
#
# 300 messages a second meet a consumer that manages 100 and a limit of 100.
name: overflow
description: Where the excess goes under each overflow mode of a full queue
duration: 5s
drain: 10s

queues:
  orders: {max_length: 100, dead_letter: {queue: orders.dlq}}
  orders.dlq: {}

publishers:
  shop: {to: orders, rate: 300}

consumers:
  workers: {queue: orders, prefetch: 5, work: 10ms}

variants:
  # The oldest are dead-lettered as maxlen. The publisher hears nothing.
  drop-head: {queues: {orders: {overflow: drop-head}}}
  # The newest are nacked, and nothing is dead-lettered.
  reject-publish: {queues: {orders: {overflow: reject-publish}}}
  # The newest are nacked and also dead-lettered, so they count as parked.
  reject-publish-dlx: {queues: {orders: {overflow: reject-publish-dlx}}}
  # A quorum queue nacks too, but may pass its limit first.
  quorum-reject-publish: {queues: {orders: {type: quorum, overflow: reject-publish}}}
