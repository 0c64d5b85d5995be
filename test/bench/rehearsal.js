// What a guard's rehearsal takes off its window, and what it adds to a run.
//   node test/bench/rehearsal.js [--runs 40]
// It runs a copy of the build. Each guard of an `http` hold is a new process, so swapping one file
// between runs turns the rehearsal on and off.
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { startApplication } from '../support/application.js';
import { scratchFolder } from '../support/janitor.js';
import { startServe } from '../support/stack.js';
import { median } from './turns.js';

const { values } = parseArgs({ options: { runs: { type: 'string', default: '40' } } });
const RUNS = Number(values.runs);
const WARM_UP_RUNS = 5;
const ROOT = join(import.meta.dirname, '../..');

const copy = scratchFolder();
for (const name of ['dist', 'package.json']) {
  cpSync(join(ROOT, name), join(copy.path, name), { recursive: true });
}
symlinkSync(join(ROOT, 'node_modules'), join(copy.path, 'node_modules'));
const rehearsal = join(copy.path, 'dist/libs/guard/src/node/rehearsal.js');
const texts = { with: readFileSync(rehearsal), without: 'export function rehearse() {}' };

const app = await startApplication();
const stack = await startServe({ main: join(copy.path, 'dist/apps/cli/src/main.js') });

async function measure(plan, variant) {
  writeFileSync(rehearsal, texts[variant]);
  const startedMs = performance.now();
  const run = await stack.snapshot(plan);
  if (run.phase !== 'Succeeded') throw new Error(`${plan}: ${run.phase}: ${run.message}`);
  return { window: run.heldMs, run: performance.now() - startedMs };
}

async function compare(plan, hold) {
  const volumes = [{ name: 'data', http: app.volume }];
  await stack.applyPlan(plan, { holds: [{ name: 'app', ...hold }], volumes });
  const samples = { with: [], without: [] };
  for (let turn = -WARM_UP_RUNS; turn < RUNS; turn++) {
    for (const variant of turn % 2 ? ['with', 'without'] : ['without', 'with']) {
      const sample = await measure(plan, variant);
      if (turn >= 0) samples[variant].push(sample);
    }
  }
  for (const figure of ['window', 'run']) {
    const [on, off] = [samples.with, samples.without].map((all) =>
      median(all.map((sample) => sample[figure])),
    );
    console.log(
      `${plan} hold, ${figure} p50: ${on.toFixed(1)} ms with, ${off.toFixed(1)} ms without: ${(on / off).toFixed(2)}  n=${RUNS}`,
    );
  }
}

try {
  await compare('http', { http: app.hold });
} finally {
  app.stop();
  await stack.stop();
  copy.remove();
}
