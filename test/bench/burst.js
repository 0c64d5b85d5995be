// Many ordinary plans fall due in the same second, on one agent. Each burst has a new stack.
//   node test/bench/burst.js [--workers 1] [CONTENDER:PLANS ...]
// A contender is `tree`, `release` or `script`, which runs as many at once as there are cores.
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import pg from 'pg';
import { cpuMs } from './cpu.js';
import { withPeak } from './memory.js';
import { ordinaryPlan, startContender } from './ordinary-plan.js';
import { median } from './turns.js';

const { values, positionals } = parseArgs({
  options: { workers: { type: 'string', default: '1' } },
  allowPositionals: true,
});
const BURSTS = ['script:200', 'release:200', 'tree:200', 'tree:2000'];
const PLANS_PER_APPLY = 250;
const LIMIT_MS = 600_000;

const OUTCOMES = `SELECT count(*) FILTER (WHERE type <> 'AttemptPlanned')::int AS ended,
    count(*) FILTER (WHERE type = 'SnapshotSucceeded')::int AS succeeded,
    count(*) FILTER (WHERE type = 'AttemptPlanned')::int AS preparations,
    max(at_ms) AS "lastMs"
  FROM stillpoint.events WHERE type IN ('AttemptPlanned', 'SnapshotSucceeded', 'SnapshotFailed')`;

const plansOn = (stack, length) =>
  Array.from({ length }, (_, index) =>
    ordinaryPlan(stack, `plan-${index}`, { retain: { last: 3 } }),
  );

/** Gives the time at which they are due. */
async function schedule(stack, plans) {
  const due = new Date(Math.ceil(Date.now() / 1000 + 3 + plans.length / 200) * 1000);
  const time = [due.getUTCSeconds(), due.getUTCMinutes(), due.getUTCHours(), due.getUTCDate()];
  for (const { manifest } of plans) manifest.spec.schedule = { cron: `${time.join(' ')} * *` };
  for (let first = 0; first < plans.length; first += PLANS_PER_APPLY) {
    await stack.apply(...plans.slice(first, first + PLANS_PER_APPLY).map((plan) => plan.manifest));
  }
  if (Date.now() >= due) throw new Error('The plans fell due while they were being applied.');
  return due.getTime();
}

async function byService(stack, plans) {
  const { pid } = stack.agent;
  const database = new pg.Client(stack.env.DATABASE_URL);
  await database.connect();
  try {
    const dueMs = await schedule(stack, plans);
    const cpuBeforeMs = cpuMs(pid);
    const [log, peak] = await withPeak(pid, async () => {
      for (;;) {
        await sleep(1000);
        const [seen] = (await database.query(OUTCOMES)).rows;
        if (seen.ended >= plans.length || Date.now() - dueMs > LIMIT_MS) return seen;
      }
    });
    return {
      ms: log.lastMs - dueMs,
      Succeeded: log.succeeded,
      Repeated: log.preparations - plans.length,
      "Agent's CPU (s)": (cpuMs(pid) - cpuBeforeMs) / 1000,
      Processes: peak.processes,
      MB: peak.megabytes,
      'RSS summed': peak.summedMegabytes,
    };
  } finally {
    await database.end();
  }
}

async function byScript(plans) {
  const [waiting, startedMs] = [plans.values(), performance.now()];
  const lane = async () => {
    for (const plan of waiting) await plan.runScript();
  };
  await Promise.all(Array.from({ length: availableParallelism() }, lane));
  return { ms: performance.now() - startedMs };
}

async function measure(burst) {
  const [, contender, size] = /^(tree|release|script):([1-9]\d*)$/.exec(burst) ?? [];
  if (!contender) throw new Error(`"${burst}" is not a burst. Write one like ${BURSTS.at(-1)}.`);
  const stack = await startContender(contender, { workers: Number(values.workers) });
  try {
    const plans = plansOn(stack, Number(size));
    const { ms, ...more } = await (contender === 'script'
      ? byScript(plans)
      : byService(stack, plans));
    const windows = plans.flatMap((plan) => plan.windowsMs());
    return {
      Seconds: +(ms / 1000).toFixed(1),
      Windows: windows.length,
      'p50 (ms)': Math.round(median(windows)),
      'Longest (ms)': Math.round(Math.max(...windows)),
      ...more,
    };
  } finally {
    await stack.stop();
  }
}

const rows = {};
for (const burst of positionals.length > 0 ? positionals : BURSTS) {
  rows[burst] = await measure(burst);
  console.log(`${burst} took ${rows[burst].Seconds} s`);
}
console.table(rows);

for (const [slower, faster, aim] of [
  ['release:200', 'tree:200', 'at least 4'],
  ['tree:2000', 'tree:200', 'at most 12'],
]) {
  const ratio = rows[slower]?.Seconds / rows[faster]?.Seconds;
  if (ratio)
    console.log(`${slower} takes ${ratio.toFixed(1)} times as long as ${faster} (aim: ${aim})`);
}
