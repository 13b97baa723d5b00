<?php

/** An order as the shop sent it. The id is null if the JSON cannot be read. */
final class Order
{
    public readonly ?string $id;

    public function __construct(public readonly string $json)
    {
        $id = json_decode($json, true)['order'] ?? null;
        $this->id = is_string($id) ? $id : null;
    }

    public function __toString(): string
    {
        return $this->id ?? $this->json;
    }
}
