# What does a poison message cost under each way of handling a failure, and how
# late is a TTL retry really?
#
# All four variants meet the same bad messages. About 20 arrive each second and
# the consumers have 20 prefetch slots between them, so under requeue the poison
# fills every slot part-way through the run and the healthy messages starve.
name: requeue-vs-dlx
description: What a poison message costs under requeue, drop, dead-lettering and a delayed retry
duration: 3s
drain: 3s

queues:
  orders: {type: classic}

publishers:
  shop: {to: orders, rate: 1000}

consumers:
  workers:
    queue: orders
    count: 2
    prefetch: 10
    work: 500us
    fail: {poison: 2%}

variants:
  # Nack with requeue: the message comes straight back, for ever.
  requeue: {expect: fail, consumers: {workers: {strategy: requeue}}}
  # Ack and forget.
  drop: {consumers: {workers: {strategy: drop}}}
  # Reject into orders.dlq.
  dlx: {consumers: {workers: {strategy: dlx}}}
  # Wait 500ms in orders.retry, twice, then park in orders.dlq.
  delay: {consumers: {workers: {strategy: {type: delay, delay: 500ms, retries: 2}}}}
