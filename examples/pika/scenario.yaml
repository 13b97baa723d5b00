name: orders-pika
duration: 10s

services:
  worker:
    command: [python3, worker.py]
    queue: orders
    done: dependency
    fail: {poison: 1%, transient: 10%, times: 2}

publishers:
  shop:
    to: orders
    rate: 100
    template: '{"order": "${id}", "total": 12}'
    malformed: {share: 0.5%, template: 'not json ${id}'}
    properties: {content_type: application/json}
