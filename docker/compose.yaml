# A throwaway RabbitMQ and the harness; see docs/install.md. No port is published,
# so the passwords below hold only on this project's own network.
name: dlxbench

x-broker: &broker
  image: rabbitmq:${RABBITMQ_TAG:-4.2}
  environment:
    RABBITMQ_DEFAULT_USER: dlxbench
    RABBITMQ_DEFAULT_PASS: throwaway
    RABBITMQ_ERLANG_COOKIE: throwaway
  healthcheck:
    # A node listens only once it has booted and joined its cluster. rabbitmq-diagnostics
    # would start an Erlang VM at each check, in the middle of the measurement.
    test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/5672"]
    interval: 2s
    start_period: 2m

x-node: &node
  <<: *broker
  profiles: [cluster]
  volumes:
    - ./cluster.conf:/etc/rabbitmq/conf.d/20-cluster.conf:ro

x-harness: &harness
  build: {context: .., dockerfile: docker/Dockerfile}
  # Scenarios are read from the checkout, and reports land in its results/.
  volumes: ["..:/work"]
  user: ${DLXBENCH_USER:-1000:1000}
  command: [requeue-vs-dlx]
  # Time for a stopped run to take its census and write its result.
  stop_grace_period: 3m

services:
  rabbitmq:
    <<: *broker
    hostname: rabbitmq

  bench:
    <<: *harness
    entrypoint: [dlxbench, run, --url, "amqp://dlxbench:throwaway@rabbitmq/"]
    depends_on:
      rabbitmq: {condition: service_healthy}

  node1:
    <<: *node
    hostname: node1

  node2:
    <<: *node
    hostname: node2
    depends_on:
      node1: {condition: service_healthy}

  node3:
    <<: *node
    hostname: node3
    depends_on:
      node2: {condition: service_healthy}

  bench-cluster:
    <<: *harness
    profiles: [cluster]
    entrypoint:
      - dlxbench
      - run
      - --url=amqp://dlxbench:throwaway@node1/
      - --url=amqp://dlxbench:throwaway@node2/
      - --url=amqp://dlxbench:throwaway@node3/
    depends_on:
      node3: {condition: service_healthy}
