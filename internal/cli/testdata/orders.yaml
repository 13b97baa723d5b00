name: orders
drain: 20s
queues:
  orders: {type: classic}
publishers:
  shop: {to: orders, rate: max, messages: 50}
consumers:
  workers:
    queue: orders
    fail: {poison: 100%}
    strategy: dlx
variants:
  park: {}
  drop: {consumers: {workers: {strategy: drop}}}
