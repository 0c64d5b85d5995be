// The window of a `copy` volume against `cp -a` and a two-pass `rsync -a`, and the agent's memory.
// Usage: node test/bench/copy.js [--megabytes 1000] [--files 5000] [--rounds 3] [--many 50000]
// The memory target is for --many 500000, which takes several minutes.
// A size of 0 skips that part. Set TMPDIR to choose the filesystem.
import { execFileSync } from 'node:child_process';
import { randomBytes, randomInt } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { serveJson } from '../support/json-server.js';
import { startStack } from '../support/stack.js';
import { peakText, withPeak } from './memory.js';
import { median } from './turns.js';

const DEFAULTS = { megabytes: 1000, files: 5000, rounds: 3, many: 50_000 };
const options = Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: 'string' }]));
const given = parseArgs({ options }).values;
const { megabytes, files, rounds, many } = Object.fromEntries(
  Object.entries(DEFAULTS).map(([name, value]) => [name, Number(given[name] ?? value)]),
);

const FILES_PER_DIRECTORY = 100;
const closers = [];
const run = (program, ...args) => execFileSync(program, args, { stdio: 'inherit' });

function timed(...command) {
  const startedMs = performance.now();
  run(...command);
  return performance.now() - startedMs;
}

function populate(root, count, bytesEach) {
  const content = randomBytes(bytesEach + count);
  return Array.from({ length: count }, (_, index) => {
    const directory = join(root, `directory-${Math.floor(index / FILES_PER_DIRECTORY)}`);
    if (index % FILES_PER_DIRECTORY === 0) fs.mkdirSync(directory);
    const path = join(directory, `file-${index}.dat`);
    fs.writeFileSync(path, content.subarray(index, index + bytesEach));
    return path;
  });
}

/** Rewrites every byte of 1% of the files. */
function change(paths) {
  for (let index = randomInt(100); index < paths.length; index += 100) {
    const path = paths[index];
    fs.writeFileSync(path, randomBytes(fs.statSync(path).size), { flag: 'r+' });
  }
}

/** The changes come with the quiesce, so that the pre-copy has seen none of them. */
async function definePlan(stack, name, source, onQuiesce) {
  const { url, close } = await serveJson((path) => {
    if (path === '/quiesce') onQuiesce();
    return 200;
  });
  closers.push(close);
  const http = { quiesce: `${url}/quiesce`, unquiesce: `${url}/unquiesce` };
  await stack.applyPlan(name, {
    holds: [{ name: 'app', http, guard: 'app', maxHold: '10m', timeout: '5m' }],
    volumes: [{ name: 'data', copy: { path: source, to: stack.dir(`${name}-snapshots`) } }],
  });
}

async function takeSnapshot(stack, plan) {
  let snapshot = await stack.snapshot(plan);
  for (let minute = 1; snapshot.finishedAt === null && minute < 20; minute++) {
    snapshot = await stack.settled(snapshot.id);
  }
  if (snapshot.phase !== 'Succeeded') throw new Error(JSON.stringify(snapshot, null, 2));
  const cut = (await stack.events(snapshot.id)).find(({ type }) => type === 'CutEnded');
  return {
    location: snapshot.volumes[0].location,
    windowMs: cut.data.try.durationMs,
    totalMs: Date.parse(snapshot.finishedAt) - Date.parse(snapshot.createdAt),
  };
}

async function compareWindows(stack) {
  const source = stack.dir('source');
  const rival = join(stack.root, 'rival');
  const paths = populate(source, files, Math.round((megabytes * 1e6) / files));
  await definePlan(stack, 'window', source, () => change(paths));

  const times = {
    'cp -a': [],
    'rsync, second pass': [],
    'Stillpoint, cut': [],
    'Stillpoint, whole run': [],
  };
  const fresh = () => {
    fs.rmSync(rival, { recursive: true, force: true });
    run('sync', '-f', source);
  };
  for (let round = 0; round < rounds; round++) {
    fresh();
    times['cp -a'].push(timed('cp', '-a', source, rival));

    fresh();
    run('rsync', '-a', `${source}/`, rival);
    // rsync compares whole seconds, and would miss a change within the same one.
    await sleep(1000);
    change(paths);
    times['rsync, second pass'].push(timed('rsync', '-a', '--delete', `${source}/`, rival));

    fresh();
    const { location, windowMs, totalMs } = await takeSnapshot(stack, 'window');
    run('diff', '-r', source, location);
    times['Stillpoint, cut'].push(windowMs);
    times['Stillpoint, whole run'].push(totalMs);
  }

  console.log(
    `${megabytes} MB in ${files} files, 1% changed; median of ${rounds} rounds, then each`,
  );
  for (const [name, values] of Object.entries(times)) {
    const each = values.map((ms) => ms.toFixed(0)).join(' ');
    console.log(`  ${name.padEnd(24)}${median(values).toFixed(1).padStart(9)} ms   (${each})`);
  }
  const ratio = (name) => (median(times['Stillpoint, cut']) / median(times[name])).toFixed(3);
  console.log(`  cut / cp -a = ${ratio('cp -a')} (target: at most 0.1)`);
  console.log(`  cut / rsync = ${ratio('rsync, second pass')} (target: at most 1)`);
}

async function measureMemory(stack) {
  const source = stack.dir('many');
  // Empty files, since it is their number that takes memory.
  populate(source, many, 0);
  await definePlan(stack, 'many', source, () => undefined);
  console.log(
    `${many} files; the agent's peak resident memory plus its children's (target: under 512 MB)`,
  );
  for (const name of ['first snapshot', 'second, sharing']) {
    const [{ windowMs, totalMs }, peak] = await withPeak(stack.agent.pid, () =>
      takeSnapshot(stack, 'many'),
    );
    const times = `cut ${windowMs.toFixed(0)} ms, whole run ${(totalMs / 1000).toFixed(0)} s`;
    console.log(`  ${name.padEnd(24)}${peakText(peak)}; ${times}`);
  }
}

const stack = await startStack();
try {
  if (megabytes > 0) await compareWindows(stack);
  if (many > 0) await measureMemory(stack);
} finally {
  for (const close of closers) close();
  await stack.stop();
}
