// Replicating a snapshot against restic alone on a fixed path, and our own processes' memory.
// Usage: node test/bench/replication.js [--megabytes 1000] [--files 5000] [--rounds 5] [--many 50000]
// The memory target is for --many 500000, which takes several minutes. A size of 0 skips that part.
// It uses the first restic on PATH.
import { execFileSync } from 'node:child_process';
import { randomBytes, randomInt } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startStack } from '../support/stack.js';
import { median } from './turns.js';

const DEFAULTS = { megabytes: 1000, files: 5000, rounds: 5, many: 50_000 };
const options = Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: 'string' }]));
const given = parseArgs({ options }).values;
const { megabytes, files, rounds, many } = Object.fromEntries(
  Object.entries(DEFAULTS).map(([name, value]) => [name, Number(given[name] ?? value)]),
);

const FILES_PER_DIRECTORY = 100;
const PASSWORD = 'benchmark';
const LIMIT_MS = 30 * 60_000;

function populate(root, count, contentOf) {
  return Array.from({ length: count }, (_, index) => {
    const directory = join(root, `directory-${Math.floor(index / FILES_PER_DIRECTORY)}`);
    if (index % FILES_PER_DIRECTORY === 0) fs.mkdirSync(directory);
    const path = join(directory, `file-${index}.dat`);
    fs.writeFileSync(path, contentOf(index));
    return path;
  });
}

/** Rewrites every byte of 1% of the files. */
function change(paths) {
  for (let index = randomInt(100); index < paths.length; index += 100) {
    fs.writeFileSync(paths[index], randomBytes(fs.statSync(paths[index]).size), { flag: 'r+' });
  }
}

function proc(pid, file) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

const familyOf = (pid) => [
  pid,
  ...(proc(pid, `task/${pid}/children`).match(/\d+/g) ?? []).flatMap(familyOf),
];
const sum = (pids, file, field) =>
  pids.reduce((total, pid) => total + Number(field.exec(proc(pid, file))?.[1] ?? 0), 0);

/** The kernel adds a child's count to its parent's when it ends. */
const megabytesReadBy = (pid) => sum(familyOf(pid), 'io', /rchar: (\d+)/) / 1e6;

function restic(stack, repository, ...args) {
  const env = { PATH: process.env.PATH, RESTIC_PASSWORD: PASSWORD };
  const flags = ['-r', repository, '--cache-dir', stack.dir('cache')];
  const startedMs = performance.now();
  const output = execFileSync('restic', [...flags, ...args], { env, encoding: 'utf8' });
  return { output, ms: performance.now() - startedMs };
}

async function define(stack, name, source, url) {
  stack.secret('vault', PASSWORD);
  const spec = { restic: { url, password: { secret: 'vault' } } };
  await stack.apply({
    apiVersion: 'stillpoint.dev/v1',
    kind: 'Repository',
    metadata: { name },
    spec,
  });
  await stack.applyPlan(name, {
    volumes: [{ name: 'data', copy: { path: source, to: stack.dir(`${name}-snapshots`) } }],
    replicate: [{ repository: name }],
  });
}

async function takeSnapshot(stack, plan) {
  let snapshot = await stack.snapshot(plan);
  for (let minute = 1; snapshot.finishedAt === null && minute < 20; minute++) {
    snapshot = await stack.settled(snapshot.id);
  }
  if (snapshot.phase !== 'Succeeded') throw new Error(JSON.stringify(snapshot, null, 2));
  return snapshot;
}

/** Gives the time from the end of the snapshot until its copy was seen to be `Present`. */
async function replicated(stack, { id, finishedAt }) {
  for (const endMs = Date.now() + LIMIT_MS; Date.now() < endMs; await sleep(50)) {
    const { copies } = await stack.get(`/v1/snapshots/${id}`);
    const copy = copies.find(({ repository }) => repository !== null);
    if (copy?.state === 'Present') return Date.now() - Date.parse(finishedAt);
    if (copy?.error) throw new Error(copy.error);
  }
  throw new Error(`Snapshot ${id} was not replicated in time.`);
}

/** Retention and the repository's size follow an upload, and must not run into the next turn. */
async function untilQuiet(stack) {
  const isBusy = () => familyOf(stack.agent.pid).length > 1;
  for (let quiet = 0; quiet < 10; await sleep(100)) quiet = isBusy() ? 0 : quiet + 1;
}

async function compareTimes(stack) {
  const source = stack.dir('source');
  const bytesEach = Math.round((megabytes * 1e6) / files);
  const paths = populate(source, files, () => randomBytes(bytesEach));
  // One is a copy of the other, since `init` chooses the cost of opening a key by the clock.
  const [ours, rival] = ['ours', 'rival'].map((name) => join(stack.root, name));
  restic(stack, rival, 'init');
  fs.cpSync(rival, ours, { recursive: true });
  await define(stack, 'timed', source, ours);

  const rows = { 'restic alone, ms': [], 'Stillpoint, ms': [], 'Stillpoint, MB read': [] };
  let snapshot;
  for (let round = 0; round <= rounds; round++) {
    change(paths);
    execFileSync('sync', ['-f', source]);
    const alone = restic(stack, rival, 'backup', '--quiet', source).ms;
    snapshot = await takeSnapshot(stack, 'timed');
    const before = megabytesReadBy(stack.agent.pid);
    const figures = [
      alone,
      await replicated(stack, snapshot),
      megabytesReadBy(stack.agent.pid) - before,
    ];
    await untilQuiet(stack);
    if (round > 0) Object.values(rows).forEach((row, index) => row.push(figures[index]));
    else
      console.log(
        `First upload: ${figures[1]} ms, against ${alone.toFixed(0)} ms for restic alone`,
      );
  }
  const fetched = join(stack.root, 'fetched');
  restic(
    stack,
    ours,
    'restore',
    'latest',
    '--no-lock',
    '--tag',
    `snapshot:${snapshot.id}`,
    '--target',
    fetched,
  );
  execFileSync('diff', ['-r', source, join(fetched, 'data')], { stdio: 'inherit' });

  console.log(
    `${megabytes} MB in ${files} files, 1% changed; median of ${rounds} rounds, then each`,
  );
  for (const [name, values] of Object.entries(rows)) {
    const each = values.map((value) => value.toFixed(0)).join(' ');
    console.log(`  ${name.padEnd(22)}${median(values).toFixed(0).padStart(8)}   (${each})`);
  }
  const [aloneMs, oursMs] = Object.values(rows).map(median);
  const share = oursMs / (1.3 * aloneMs + 1000);
  console.log(`  Stillpoint / (1.3 × restic + 1 s) = ${share.toFixed(2)} (target: at most 1)`);
}

/** The peak resident megabytes of our processes and of restic, while the work lasts. */
async function peaksDuring(stack, work) {
  const peaks = { agent: 0, worker: 0, restic: 0 };
  const sampler = setInterval(() => {
    const family = familyOf(stack.agent.pid);
    const restics = family.filter((pid) => proc(pid, 'comm') === 'restic\n');
    const agent = family.filter((pid) => !restics.includes(pid));
    for (const [name, pids] of Object.entries({
      agent,
      worker: [stack.worker.pid],
      restic: restics,
    })) {
      peaks[name] = Math.max(peaks[name], sum(pids, 'status', /VmRSS:\s+(\d+)/) / 1024);
    }
  }, 50);
  await work().finally(() => clearInterval(sampler));
  return Object.entries(peaks)
    .map(([name, mb]) => `${name} ${mb.toFixed(0)} MB`)
    .join(', ');
}

async function measureMemory(stack) {
  const source = stack.dir('many');
  // Tiny files, since it is their number that takes memory.
  populate(source, many, String);
  await define(stack, 'many', source, join(stack.root, 'many-vault'));
  console.log(
    `${many} files; peak resident memory, the agent's with its children (target: under 512 MB)`,
  );
  let snapshot;
  for (const name of ['first upload', 'second upload']) {
    snapshot = await takeSnapshot(stack, 'many');
    console.log(
      `  ${name.padEnd(16)}${await peaksDuring(stack, () => replicated(stack, snapshot))}`,
    );
    await untilQuiet(stack);
  }
  const restore = async () => {
    const args = ['restore', snapshot.id, '--repository', 'many', '--to', stack.dir('restored')];
    const { code, stderr } = await stack.cli(args);
    if (code !== 0) throw new Error(stderr);
  };
  console.log(`  ${'restore'.padEnd(16)}${await peaksDuring(stack, restore)}`);
}

const stack = await startStack();
try {
  console.log(restic(stack, '', 'version').output.trim());
  if (megabytes > 0) await compareTimes(stack);
  if (many > 0) await measureMemory(stack);
} finally {
  await stack.stop();
}
