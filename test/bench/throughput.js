// Stillpoint against DBOS Transact and against no durability, taking turns on one Postgres.
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import pg from 'pg';
import { freePort, startStack } from '../support/stack.js';
import { applyPlans, measure, medianOf, startTarget } from './workload.js';

const { values } = parseArgs({
  options: { seconds: { type: 'string', default: '3' }, turns: { type: 'string', default: '9' } },
});
const seconds = Number(values.seconds);
/** V8 is still compiling for about this long. */
const WARM_UP_SECONDS = 15;

const stack = await startStack({ agent: false });
const target = await startTarget();

async function peer(file, env = {}) {
  const port = await freePort();
  const path = fileURLToPath(new URL(`peers/${file}`, import.meta.url));
  const role = await stack
    .addRole(file, [path], { ...env, PORT: port, TARGET_URL: target.url })
    .start();
  return {
    url: `http://127.0.0.1:${port}`,
    token: '',
    processes: { front: role, ...(env.DATABASE_URL && { postgres: stack.postgres }) },
  };
}

async function dbos(steps) {
  const client = new pg.Client(stack.postgres.url);
  await client.connect();
  const [{ fsync, synchronous }] = (
    await client.query(
      "SELECT current_setting('fsync') AS fsync, current_setting('synchronous_commit') AS synchronous",
    )
  ).rows;
  if (fsync !== 'on' || synchronous !== 'on')
    throw new Error('Postgres must run with fsync and synchronous commits.');
  await client.query(`CREATE DATABASE dbos${steps}`);
  await client.end();
  const url = `postgres://${client.user}@localhost/dbos${steps}?host=${client.host}`;
  return peer('dbos.js', { STEPS: steps, DATABASE_URL: url });
}

async function compare(contenders, inFlight) {
  const turns = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let turn = 0; turn < Number(values.turns); turn++) {
    for (const [name, contender] of Object.entries(contenders)) {
      turns[name].push(
        await measure(contender, target, {
          inFlight,
          seconds: inFlight > 1 ? seconds : seconds / 3,
        }),
      );
    }
  }
  console.log(`\n${inFlight} in flight, median of ${values.turns} turns`);
  console.log(`${''.padEnd(18)}  runs/s  window p50     p99  CPU ms/run`);
  const medians = Object.entries(turns).map(([name, figures]) => [name, medianOf(figures)]);
  for (const [name, { runsPerSecond, p50Ms, p99Ms, cpuMs, cpuByProcess }] of medians) {
    const cells = [
      runsPerSecond.toFixed(0).padStart(8),
      p50Ms.toFixed(2).padStart(12),
      p99Ms.toFixed(2).padStart(8),
      cpuMs.toFixed(2).padStart(12),
    ];
    console.log(
      `${name.padEnd(18)}${cells.join('')}  (${cpuByProcess.map(([who, ms]) => `${who} ${ms.toFixed(2)}`).join(', ')})`,
    );
  }
  return Object.fromEntries(medians);
}

try {
  await applyPlans(stack, target);
  const { url, token, api, worker, postgres, redis } = stack;
  const contenders = {
    'no durability': await peer('no-durability.js'),
    Stillpoint: { url, token, processes: { api, worker, postgres, redis } },
    'DBOS, three steps': await dbos(3),
    'DBOS, one step': await dbos(1),
  };
  for (const contender of Object.values(contenders))
    await measure(contender, target, { inFlight: 64, seconds: WARM_UP_SECONDS });

  const busy = await compare(contenders, 64);
  const alone = await compare(contenders, 1);
  const times = (figures, key, other) => (figures.Stillpoint[key] / figures[other][key]).toFixed(2);
  console.log(
    `\nThroughput: ${times(busy, 'runsPerSecond', 'DBOS, three steps')} times DBOS in three steps (target 2)`,
  );
  console.log(
    `Throughput: ${times(busy, 'runsPerSecond', 'DBOS, one step')} times DBOS in one step (target 1.2)`,
  );
  console.log(
    `Window p50, one at a time: ${times(alone, 'p50Ms', 'no durability')} times no durability`,
  );
} finally {
  target.close();
  await stack.stop();
}
