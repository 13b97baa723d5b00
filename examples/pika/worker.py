"""Charges orders. Tries each three times, 0.3 s apart, and then parks it.

It is sound, unless FAULT names one of the mistakes below.
"""

import json
import os
import signal
import sys
import threading
import urllib.request
from http.client import HTTPException

import pika

WORK, WAIT, FAILED = "orders", "orders.wait", "orders.failed"
MAX_ATTEMPTS = 3
RETRY_DELAY_MS = 300

FAULT = os.environ.get("FAULT", "")
FAULTS = """unlimited-prefetch poison-loop crash-loop unbounded-retry poison-dropped retry-storm
ack-before-done ack-before-republish unconfirmed-republish lost-at-stop no-reconnect not-persistent""".split()


def charge(order):
    request = urllib.request.Request(
        os.environ["DEPENDENCY_URL"], json.dumps(order).encode(), {"Content-Type": "application/json"}
    )
    urllib.request.urlopen(request, timeout=10).close()


class Delivery:
    """One message, and the ways to settle it."""

    def __init__(self, channel, method, properties, body):
        self.channel, self.tag, self.properties, self.body = channel, method.delivery_tag, properties, body
        self.headers = properties.headers or {}
        self.attempts = self.headers.get("attempts", 0) + 1
        self.acked = False

    def ack(self):
        if not self.acked:  # A second ack would close the channel.
            self.channel.basic_ack(self.tag)
            self.acked = True

    def requeue(self):
        self.channel.basic_reject(self.tag, requeue=True)

    def move(self, queue):
        """Acks only once the broker has the copy, so a crash can duplicate an order but not lose it."""
        self.properties.headers = {**self.headers, "attempts": self.attempts}
        self.properties.delivery_mode = 2
        if FAULT == "not-persistent":  # The copy does not survive a restart of the broker.
            self.properties.delivery_mode = 1
        if FAULT == "ack-before-republish":  # A crash between the two loses the order.
            self.ack()
        self.channel.basic_publish("", queue, self.body, self.properties)  # waits for the confirm
        self.ack()


def handle(delivery):
    try:
        order = json.loads(delivery.body)
        order_id = order["order"]
    except (ValueError, KeyError, TypeError):
        text = delivery.body.decode(errors="replace")
        print("attempt", text)
        if FAULT == "crash-loop":  # The message comes back, and kills the next process too.
            raise
        park(delivery, text)
        return
    print("attempt", order_id)
    if FAULT == "ack-before-done":  # A crash from here on loses the order.
        delivery.ack()
    try:
        charge(order)
    except (OSError, HTTPException):
        retry(delivery, order_id)
        return
    print("processed", order_id)
    delivery.ack()


def retry(delivery, order_id):
    queue, limit = WAIT, MAX_ATTEMPTS
    if FAULT == "unbounded-retry":  # Never gives up.
        limit = float("inf")
    if FAULT == "retry-storm":  # Hammers a dependency that is down already.
        queue, limit = WORK, 20
    if FAULT == "poison-loop":  # A requeue has no delay and keeps no count.
        delivery.requeue()
    elif delivery.attempts < limit:
        delivery.move(queue)
    else:
        park(delivery, order_id)


def park(delivery, order_id):
    if FAULT == "poison-dropped":  # Nobody will see this order again.
        delivery.ack()
        return
    delivery.move(FAILED)
    print("parked", order_id)


def set_up(channel):
    wait = {"x-message-ttl": RETRY_DELAY_MS, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": WORK}
    channel.queue_declare(FAILED, durable=True)
    channel.queue_declare(WAIT, durable=True, arguments=wait)
    channel.queue_declare(WORK, durable=True)
    if FAULT != "unlimited-prefetch":  # With no limit, the whole queue moves into this process.
        channel.basic_qos(prefetch_count=10)
    if FAULT != "unconfirmed-republish":  # Without confirms, it never learns whether the broker has the copy.
        channel.confirm_delivery()


def consume(stopping):
    """Handles orders until stopping is set, or raises when the channel is lost."""
    with pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"])) as connection:
        channel = connection.channel()
        set_up(channel)
        for method, properties, body in channel.consume(WORK, inactivity_timeout=0.2):
            if method:
                handle(Delivery(channel, method, properties, body))
            if stopping.is_set():
                break
        else:
            raise pika.exceptions.ConsumerCancelled()
        if FAULT == "lost-at-stop":  # "Drains" the prefetched orders without charging them.
            connection.process_data_events()
            channel.basic_ack(0, multiple=True)


def main():
    if FAULT and FAULT not in FAULTS:
        sys.exit(f"FAULT={FAULT} is not one of {FAULTS}")
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    try:
        consume(stopping)
    except pika.exceptions.AMQPError as error:
        if FAULT == "no-reconnect":  # Looks healthy, so nothing restarts it.
            stopping.wait()
        sys.exit(repr(error))  # The supervisor starts it again.


if __name__ == "__main__":
    main()
