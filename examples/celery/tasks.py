"""A Celery task that charges orders, with three attempts.

As Celery comes, a task is acked before it runs and nothing is parked. ACKS_LATE=1 mends both.
QUEUE_TYPE is classic or quorum.
"""

import json
import os
import urllib.request
from http.client import HTTPException

from celery import Celery, bootsteps
from celery.exceptions import Reject
from celery.worker.consumer import Consumer
from kombu import Exchange, Queue

ACKS_LATE = os.environ.get("ACKS_LATE") == "1"
QUEUE_TYPE = os.environ.get("QUEUE_TYPE", "classic")
FAILED = "orders.failed"
# For a quorum queue the broker holds the retry, and Celery counts that delay in whole seconds.
RETRY_DELAY = 1 if QUEUE_TYPE == "quorum" else 0.3


class ParkingConsumer(Consumer):
    """Parks a message that cannot be decoded. Celery's own consumer acks it."""

    def on_decode_error(self, message, exc):
        message.reject()
        body = message.body
        say("parked", body.decode(errors="replace") if isinstance(body, bytes) else body)


class DeclareFailedQueue(bootsteps.StartStopStep):
    """Declares the parking queue. The worker would consume it if it were in task_queues."""

    requires = ("celery.worker.consumer.connection:Connection",)

    def start(self, consumer):
        Queue(FAILED).declare(channel=consumer.connection.default_channel)


app = Celery("tasks", broker=os.environ["AMQP_URL"])
arguments = {"x-queue-type": QUEUE_TYPE}
if ACKS_LATE:
    arguments |= {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": FAILED}
    app.steps["consumer"].add(DeclareFailedQueue)
    app.conf.update(
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        task_acks_on_failure_or_timeout=False,
        broker_transport_options={"confirm_publish": True},
        worker_cancel_long_running_tasks_on_connection_loss=True,
        worker_consumer=ParkingConsumer,
    )
app.conf.update(
    # Delays in the broker need a topic exchange.
    task_queues=[Queue("orders", Exchange("orders", "topic"), "orders", queue_arguments=arguments)],
    task_default_queue="orders",
    worker_redirect_stdouts=False,
)


@app.task(name="charge", bind=True, max_retries=2)
def charge(self, order):
    say("attempt", order["order"])
    request = urllib.request.Request(
        os.environ["DEPENDENCY_URL"], json.dumps(order).encode(), {"Content-Type": "application/json"}
    )
    try:
        urllib.request.urlopen(request, timeout=10).close()
    except (OSError, HTTPException) as error:
        if self.request.retries < self.max_retries:
            raise self.retry(countdown=RETRY_DELAY) from error
        if ACKS_LATE:
            say("parked", order["order"])
            raise Reject(str(error), requeue=False) from error
        say("gave-up", order["order"])
        raise
    say("processed", order["order"])


def say(event, order_id):
    """Prints a line in one write, since the pool's processes share the output."""
    print(f"{event} {order_id}\n", end="", flush=True)
