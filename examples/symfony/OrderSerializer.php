<?php

use Symfony\Component\Messenger\Envelope;
use Symfony\Component\Messenger\Stamp\RedeliveryStamp;
use Symfony\Component\Messenger\Transport\Serialization\SerializerInterface;

/** Reads the shop's plain JSON, and carries the retry count in a header. */
final class OrderSerializer implements SerializerInterface
{
    /** Never throws: Messenger would discard the message and stop the worker. */
    public function decode(array $encodedEnvelope): Envelope
    {
        $retries = (int) ($encodedEnvelope['headers']['retries'] ?? 0);

        return new Envelope(new Order($encodedEnvelope['body']), $retries ? [new RedeliveryStamp($retries)] : []);
    }

    public function encode(Envelope $envelope): array
    {
        return [
            'body' => $envelope->getMessage()->json,
            'headers' => ['Content-Type' => 'application/json', 'retries' => RedeliveryStamp::getRetryCountFromEnvelope($envelope)],
        ];
    }
}
