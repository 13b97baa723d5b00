# Does my own service lose messages or loop on poison, and how late are its retries?
#
# dlxbench starts the service, gives it the URL of a proxy to the broker, and follows
# each message through it. The service needs no change. Edit the lines marked EDIT, then:
#
#   dlxbench run service.yaml --allow-exec
name: service
duration: 20s

# Queues, exchanges and policies that the service does not declare itself can be
# loaded from a broker's export, or written here under queues and exchanges.
# definitions: definitions.json

services:
  worker:
    # EDIT: how to start it. There is no shell, and it runs in this file's folder.
    # To start it yourself, replace command and env with listen: 127.0.0.1:5673
    command: [python3, worker.py]
    # EDIT: the variables from which it reads its settings. Beside ${url} there are
    # ${host}, ${port}, ${vhost}, ${user} and ${password}.
    env:
      AMQP_URL: "${url}"
      DEPENDENCY_URL: "${dependency}"
    # EDIT: the queue that it consumes.
    queue: orders
    count: 1

    # If the service calls an HTTP API with the message's id, point it at ${dependency}.
    # dlxbench plays that API, and with this line makes some of the calls fail:
    # fail: {poison: 1%, transient: 10%, times: 2}

    # What proves that a message was processed. The default is dependency with fail, and
    # else ack, which is weak evidence. {publish: EXCHANGE} is a fourth way.
    # done: {log: processed}

publishers:
  shop:
    # EDIT: a queue, or {exchange: NAME, key: KEY}.
    to: orders
    rate: 100
    # EDIT: a message that the service accepts, or template_file: order.json.
    # ${id} is the token by which it is followed; there are also ${n}, ${uuid} and ${now}.
    template: '{"order": "${id}", "total": 12}'
    properties: {content_type: application/json, message_id: "${uuid}"}
    # Messages that the service cannot parse. It should park them.
    malformed: {share: 1%}

# faults:
#   - {at: 5s, do: consumer-crash, for: 1s}
#   - {at: 10s, do: consumer-stop, for: 1s}
#   - {at: 15s, do: connection-cut}
