// Charges orders. A failed one is rejected into a wait queue, which returns it after 0.3 s.
// After three attempts it is parked.
const amqp = require('amqplib');

const WORK = 'orders';
const WAIT = 'orders.wait';
const FAILED = 'orders.failed';
const MAX_ATTEMPTS = 3;
const RETRY_DELAY_MS = 300;

// The supervisor starts the service again.
function die(error) {
  console.error(error);
  process.exit(1);
}

function parse(message) {
  try {
    const order = JSON.parse(message.content);
    return order.order ? order : null;
  } catch {
    return null;
  }
}

async function charge(order) {
  const response = await fetch(process.env.DEPENDENCY_URL, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(order),
    signal: AbortSignal.timeout(10_000),
  });
  await response.arrayBuffer(); // so that the connection is used again
  if (!response.ok) throw new Error(`payments answered ${response.status}`);
}

// x-death has an entry for the wait queue too, and its order is not to be relied on.
function attempts(message) {
  const deaths = message.properties.headers?.['x-death'] ?? [];
  return 1 + (deaths.find((death) => death.queue === WORK && death.reason === 'rejected')?.count ?? 0);
}

// Acks only once the broker has the copy, so a crash can duplicate an order but not lose it.
async function park(channel, message, id) {
  await new Promise((resolve, reject) => {
    const options = { ...message.properties, persistent: true };
    channel.sendToQueue(FAILED, message.content, options, (error) => (error ? reject(error) : resolve()));
  });
  channel.ack(message);
  console.log(`parked ${id}`);
}

async function handle(channel, message) {
  const order = parse(message);
  const id = order?.order ?? message.content.toString();
  console.log(`attempt ${id}`);
  if (!order) return park(channel, message, id);
  try {
    await charge(order);
  } catch {
    return attempts(message) < MAX_ATTEMPTS ? channel.reject(message, false) : park(channel, message, id);
  }
  console.log(`processed ${id}`);
  channel.ack(message);
}

async function main() {
  const lost = () => die('the channel is closed');
  const connection = await amqp.connect(process.env.AMQP_URL, { noDelay: true });
  connection.on('error', die);
  const channel = await connection.createConfirmChannel();
  channel.on('error', die).on('close', lost);

  await channel.assertQueue(FAILED);
  await channel.assertQueue(WAIT, { messageTtl: RETRY_DELAY_MS, deadLetterExchange: '', deadLetterRoutingKey: WORK });
  await channel.assertQueue(WORK, { deadLetterExchange: '', deadLetterRoutingKey: WAIT });
  await channel.prefetch(10);

  const inHand = new Set();
  const { consumerTag } = await channel.consume(WORK, (message) => {
    if (!message) die('the broker cancelled the consumer');
    const work = handle(channel, message).then(() => inHand.delete(work), die);
    inHand.add(work);
  });

  await new Promise((resolve) => process.once('SIGTERM', resolve));
  await channel.cancel(consumerTag);
  await Promise.all(inHand);
  // Closing the connection alone could overtake the last acks.
  await channel.off('close', lost).close();
  await connection.close();
}

main().catch(die);
