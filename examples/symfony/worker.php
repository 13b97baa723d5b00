<?php

// Charges orders with Symfony Messenger: three attempts, 0.3 s apart, then the failure transport.
// This wires by hand what FrameworkBundle builds for messenger:consume.

use Psr\Container\ContainerInterface;
use Symfony\Component\EventDispatcher\EventDispatcher;
use Symfony\Component\Messenger\Bridge\Amqp\Transport\AmqpTransport;
use Symfony\Component\Messenger\Bridge\Amqp\Transport\Connection;
use Symfony\Component\Messenger\Event\WorkerMessageFailedEvent;
use Symfony\Component\Messenger\EventListener\DispatchPcntlSignalListener;
use Symfony\Component\Messenger\EventListener\SendFailedMessageForRetryListener;
use Symfony\Component\Messenger\EventListener\SendFailedMessageToFailureTransportListener;
use Symfony\Component\Messenger\EventListener\StopWorkerOnSigtermSignalListener;
use Symfony\Component\Messenger\Exception\UnrecoverableMessageHandlingException;
use Symfony\Component\Messenger\Handler\HandlersLocator;
use Symfony\Component\Messenger\MessageBus;
use Symfony\Component\Messenger\Middleware\HandleMessageMiddleware;
use Symfony\Component\Messenger\Middleware\RejectRedeliveredMessageMiddleware;
use Symfony\Component\Messenger\Retry\MultiplierRetryStrategy;
use Symfony\Component\Messenger\Worker;

if (is_file(__DIR__.'/vendor/autoload.php')) {
    require __DIR__.'/vendor/autoload.php';
} else { // Debian's packages
    require_once 'Psr/Container/autoload.php';
    require_once 'Symfony/Component/EventDispatcher/autoload.php';
    require_once 'Symfony/Component/Messenger/autoload.php';
    require_once 'Symfony/Component/Messenger/Bridge/Amqp/autoload.php';
}
require __DIR__.'/Order.php';
require __DIR__.'/OrderSerializer.php';

function charge(Order $order): void
{
    echo "attempt $order\n";
    if (null === $order->id) {
        throw new UnrecoverableMessageHandlingException('the order cannot be read');
    }
    $post = ['method' => 'POST', 'header' => 'Content-Type: application/json', 'content' => $order->json, 'timeout' => 10];
    if (false === @file_get_contents(getenv('DEPENDENCY_URL'), false, stream_context_create(['http' => $post]))) {
        throw new RuntimeException('payments failed');
    }
    echo "processed $order\n";
}

function transport(string $queue): AmqpTransport
{
    // Without confirm_timeout, Messenger does not wait for the broker to take a retry.
    $options = ['exchange' => ['name' => $queue], 'queues' => [$queue => []], 'confirm_timeout' => 5];
    $transport = new AmqpTransport(Connection::fromDsn(getenv('AMQP_URL'), $options), new OrderSerializer());
    $transport->setup();

    return $transport;
}

/** Stands in for the locators that give each transport its sender and strategy. */
function locator(object $service): ContainerInterface
{
    return new class($service) implements ContainerInterface {
        public function __construct(private object $service)
        {
        }

        public function get(string $id): object
        {
            return $this->service;
        }

        public function has(string $id): bool
        {
            return true;
        }
    };
}

$failed = transport('orders.failed');
$orders = transport('orders');

$events = new EventDispatcher();
$events->addSubscriber(new SendFailedMessageForRetryListener(locator($orders), locator(new MultiplierRetryStrategy(2, 300, 1))));
$events->addSubscriber(new SendFailedMessageToFailureTransportListener(locator($failed)));
$events->addSubscriber(new StopWorkerOnSigtermSignalListener());
$events->addSubscriber(new DispatchPcntlSignalListener());
$events->addListener(WorkerMessageFailedEvent::class, function (WorkerMessageFailedEvent $event) {
    if (!$event->willRetry()) {
        echo "parked {$event->getEnvelope()->getMessage()}\n";
    }
}, -200); // after the failure transport has it

$bus = new MessageBus([
    new RejectRedeliveredMessageMiddleware(),
    new HandleMessageMiddleware(new HandlersLocator([Order::class => ['charge']])),
]);

// An empty queue is polled every 50 ms. The default of 1 s would make each retry late.
(new Worker(['orders' => $orders], $bus, $events))->run(['sleep' => 50_000]);
