# How does the delayed retry of RabbitMQ 4.3 compare with retry queues?
#
# It needs a 4.3 broker: pass --url, or put its rabbitmq-server on PATH. Each
# variant waits 500ms, three times, on quorum queues. Compare lateness, the
# latency of healthy messages and deliveries per message.
name: native-retry
description: Delayed retry inside a quorum queue (RabbitMQ 4.3), against a TTL retry queue and a ladder
duration: 10s
drain: 10s

queues:
  orders: {type: quorum}

publishers:
  shop: {to: orders, rate: 500}

consumers:
  workers:
    queue: orders
    count: 2
    work: 1ms
    fail: {poison: 1%, transient: 10%, times: 2}

variants:
  # basic.reject with requeue. The message never leaves its queue.
  delayed-retry: {consumers: {workers: {strategy: {type: delayed-retry, delay: 500ms, retries: 3}}}}
  # Dead-lettered into orders.retry and back.
  delay: {consumers: {workers: {strategy: {type: delay, delay: 500ms, retries: 3}}}}
  # Republished into orders.retry.500ms, and dead-lettered back.
  ladder: {consumers: {workers: {strategy: {type: ladder, delays: [500ms, 500ms, 500ms]}}}}
