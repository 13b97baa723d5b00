name: orders-celery
duration: 10s

services:
  worker:
    command: [python3, -m, celery, --quiet, --app=tasks, worker, --concurrency=2, --without-gossip, --without-mingle]
    queue: orders
    done: dependency
    fail: {poison: 1%, transient: 10%, times: 2}

publishers:
  shop:
    to: orders
    rate: 50
    # Celery's protocol 2: the body is [args, kwargs, workflow], and the headers name the task.
    template: '[[{"order": "${id}", "total": 12}], {}, {}]'
    malformed: {share: 0.5%, template: 'not json ${id}'}
    properties: {content_type: application/json, content_encoding: utf-8}
    headers: {lang: py, task: charge, id: "${uuid}"}

checks: [poison.dropped == 0]

variants:
  # As Celery comes, it parks nothing: poison is acked and gone.
  classic: {expect: fail}
  quorum: {expect: fail, services: {worker: {env: {QUEUE_TYPE: quorum}}}}
  classic-acks-late: {services: {worker: {env: {ACKS_LATE: "1"}}}}
  quorum-acks-late: {services: {worker: {env: {QUEUE_TYPE: quorum, ACKS_LATE: "1"}}}}
