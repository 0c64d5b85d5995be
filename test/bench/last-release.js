// This tree against the last release, taking turns, each with its own Postgres and Redis.
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { releaseFolder } from '../support/release.js';
import * as current from '../support/stack.js';
import { applyPlans, measure, startTarget } from './workload.js';
import { median } from './turns.js';

const { values } = parseArgs({ options: { turns: { type: 'string', default: '9' } } });
const WARM_UP_SECONDS = 15;

const released = await import(join(releaseFolder(), 'test/support/stack.js'));
const target = await startTarget();
const stacks = [await released.startStack(), await current.startStack()];

const load = ({ url, token, api, worker }, inFlight, seconds) =>
  measure({ url, token, processes: { api, worker } }, target, { inFlight, seconds });

const FIGURES = {
  'Runs/s, 64 in flight': async (stack) => (await load(stack, 64, 3)).runsPerSecond,
  'Window p50, one at a time (ms)': async (stack) => (await load(stack, 1, 1)).p50Ms,
  'A guarded copy, request to answer (ms)': async (stack) => {
    const startedMs = performance.now();
    const { phase } = await stack.post('/v1/snapshots?wait=60s', { plan: 'guarded' });
    if (phase !== 'Succeeded') throw new Error(`The snapshot is ${phase}.`);
    return performance.now() - startedMs;
  },
};

try {
  for (const stack of stacks) {
    await applyPlans(stack, target);
    const path = dirname(stack.file('source/ledger', 'balanced'));
    await stack.applyPlan('guarded', {
      holds: [{ name: 'app', exec: { quiesce: ['true'], unquiesce: ['true'] } }],
      volumes: [{ name: 'data', copy: { path, to: stack.dir('backups') } }],
      retain: { last: 2 },
    });
    await load(stack, 64, WARM_UP_SECONDS);
  }
  const rows = {};
  for (const [name, figureOf] of Object.entries(FIGURES)) {
    const [before, now] = [[], []];
    for (let turn = 0; turn < Number(values.turns); turn++) {
      before.push(await figureOf(stacks[0]));
      now.push(await figureOf(stacks[1]));
    }
    const [release, tree] = [median(before), median(now)];
    rows[name] = Object.fromEntries(
      Object.entries({ release, tree, ratio: tree / release }).map(([key, n]) => [
        key,
        +n.toFixed(2),
      ]),
    );
  }
  console.table(rows);
} finally {
  target.close();
  await Promise.all(stacks.map((stack) => stack.stop()));
}
