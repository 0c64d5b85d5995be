// Times the list pages with few runs stored and with many. Both servers take turns in one run.
// Usage: node test/bench/lists.js [--few 1000] [--many 100000] [--rounds 100]
import { parseArgs } from 'node:util';
import pg from 'pg';
import { startApplication } from '../support/application.js';
import { startStack } from '../support/stack.js';
import { median } from './turns.js';

const count = (fallback) => ({ type: 'string', default: String(fallback) });
const { values } = parseArgs({
  options: { few: count(1000), many: count(100_000), rounds: count(100) },
});
const [few, many, rounds] = [values.few, values.many, values.rounds].map(Number);

const PLANS = 20;
const WARM_UP = 10;
const TARGET_RATIO = 2;

/** Stored run `n` has this id. They are all older than any real one. */
const ID = "(lpad(to_hex(n), 12, '0') || '70008000000000000000')::uuid";
const idOf = (n) =>
  `${n.toString(16).padStart(12, '0').replace(/^.{8}/, '$&-')}-7000-8000-000000000000`;

/** Copies of one real run. The oldest 30 have failed, and the 30 after them are in a quiet namespace. */
const COPIES = `
  SELECT ${ID} AS copy, CASE WHEN n BETWEEN 31 AND 60 THEN 'quiet' ELSE 'default' END AS ns,
    'plan-' || n % ${PLANS} AS plan, CASE WHEN n <= 30 THEN 'Failed' ELSE 'Succeeded' END AS state
  FROM generate_series(1, $2::int) n`;

async function fill(stack, application, runs) {
  const spec = {
    holds: [{ name: 'app', guard: 'app', http: application.hold }],
    volumes: [{ name: 'data', http: application.volume }],
  };
  for (let n = 0; n < PLANS; n++) await stack.applyPlan(`plan-${n}`, spec);
  const { id } = await stack.snapshot('plan-0');
  await stack.worker.stop();

  const database = new pg.Client(stack.env.DATABASE_URL);
  await database.connect();
  try {
    await database.query(
      `INSERT INTO stillpoint.streams (id, version, holds_name, settled, kind, namespace, name, phase, resource)
       SELECT copy, version, false, true, kind, ns, plan, state, resource
       FROM (${COPIES}) copies, stillpoint.streams WHERE id = $1`,
      [id, runs],
    );
    await database.query(
      `INSERT INTO stillpoint.events (stream_id, append_id, at_ms, version, format, kind, namespace, name, type, actor, data)
       SELECT copy, append_id, at_ms, version, format, kind, ns, plan, type, actor, data
       FROM (${COPIES}) copies, stillpoint.events WHERE stream_id = $1`,
      [id, runs],
    );
    // Or both would run in the background while the pages are timed.
    await database.query('VACUUM ANALYZE');
    await database.query('CHECKPOINT');
  } finally {
    await database.end();
  }
}

const PAGES = {
  'all runs': () => '/v1/runs?limit=25',
  'a page halfway down': (runs) => `/v1/runs?limit=25&cursor=${idOf(Math.floor(runs / 2))}`,
  snapshots: () => '/v1/snapshots?limit=25',
  'one plan': () => '/v1/snapshots?limit=25&namespace=default&plan=plan-7',
  'one plan, any namespace': () => '/v1/runs?limit=25&name=plan-7',
  'a name that no run has': () => '/v1/runs?limit=25&name=missing',
  'a rare phase': () => '/v1/runs?limit=25&phase=Failed',
  'a rare phase in a namespace': () => '/v1/runs?limit=25&namespace=default&phase=Failed',
  'a busy namespace': () => '/v1/runs?limit=25&namespace=default',
  'a common phase': () => '/v1/runs?limit=25&phase=Succeeded',
  'a quiet namespace': () => '/v1/runs?limit=25&namespace=quiet',
  'a kind with no runs': () => '/v1/restores?limit=25',
  plans: () => '/v1/snapshot-plans?limit=25',
  overview: () => '/v1/overview',
};

async function timed(stack, path) {
  const startMs = performance.now();
  await stack.get(path);
  return performance.now() - startMs;
}

const application = await startApplication();
const sides = [];
try {
  for (const runs of [few, many]) {
    const stack = await startStack({ agent: false });
    sides.push({ stack, runs });
    await fill(stack, application, runs);
  }
  const table = {};
  for (const [page, pathOf] of Object.entries(PAGES)) {
    const samples = [[], []];
    for (let round = -WARM_UP; round < rounds; round++) {
      for (const [side, { stack, runs }] of sides.entries()) {
        const ms = await timed(stack, pathOf(runs));
        if (round >= 0) samples[side].push(ms);
      }
    }
    const [fewMs, manyMs] = samples.map(median);
    const figures = { [`ms at ${few}`]: fewMs, [`ms at ${many}`]: manyMs, ratio: manyMs / fewMs };
    table[page] = Object.fromEntries(
      Object.entries(figures).map(([name, value]) => [name, +value.toFixed(2)]),
    );
  }
  console.table(table);
  const worst = Math.max(...Object.values(table).map(({ ratio }) => ratio));
  console.log(`Worst ratio of medians: ${worst} (target: at most ${TARGET_RATIO})`);
  if (worst > TARGET_RATIO) process.exitCode = 1;
} finally {
  await Promise.all(sides.map(({ stack }) => stack.stop()));
  application.stop();
}
