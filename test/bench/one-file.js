// How long one file takes to come back from a snapshot of very many, and in how much memory.
// Usage: node test/bench/one-file.js [--files 500000] [--rounds 3]
// Taking the snapshot needs several minutes at that size. Set TMPDIR to choose the filesystem.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startStack } from '../support/stack.js';
import { highest, peakText, withPeak } from './memory.js';
import { carryOut, median } from './turns.js';

const { values } = parseArgs({
  options: {
    files: { type: 'string', default: '500000' },
    rounds: { type: 'string', default: '3' },
  },
});
const [files, rounds] = [Number(values.files), Number(values.rounds)];

const FILES_PER_DIRECTORY = 100;
/** It sorts after every other file, so all of the list lies before it. */
const WANTED = 'latest/invoice.pdf';
const CONTENT = 'the one that was deleted';
/** An agent keeps an idle storage process for 5 s, and a user's restore would find none. */
const IDLE_MS = 6000;

async function takeSnapshot(stack) {
  const source = dirname(dirname(stack.file(`source/${WANTED}`, CONTENT)));
  // Empty files, since only their number matters.
  for (let index = 1; index < files; index++) {
    const directory = join(source, `directory-${Math.floor(index / FILES_PER_DIRECTORY)}`);
    if (index === 1 || index % FILES_PER_DIRECTORY === 0) fs.mkdirSync(directory);
    fs.writeFileSync(join(directory, `file-${index}.dat`), '');
  }
  await stack.applyPlan('many', {
    volumes: [{ name: 'data', copy: { path: source, to: stack.dir('to') } }],
  });
  return carryOut(stack, 'snapshots', { plan: 'many' });
}

async function measure(stack, args) {
  await sleep(IDLE_MS);
  const startedMs = performance.now();
  const [{ code, stdout, stderr }, peak] = await withPeak(stack.agent.pid, () => stack.cli(args));
  const ms = performance.now() - startedMs;
  if (code !== 0) throw new Error(`${args.join(' ')} exited with ${code}:\n${stdout}${stderr}`);
  return { ms, peak, stdout };
}

async function restoreOne(stack, id, pattern) {
  const to = fs.mkdtempSync(join(stack.root, 'restored-'));
  const measured = await measure(stack, ['restore', id, '--include', pattern, '--to', to]);
  const names = fs.readdirSync(to, { recursive: true });
  if (names.length !== 3 || fs.readFileSync(join(to, 'data', WANTED), 'utf8') !== CONTENT) {
    throw new Error(`The restore gave ${names.slice(0, 10).join(', ')}.`);
  }
  return measured;
}

async function findOne(stack) {
  const measured = await measure(stack, ['find', 'many', 'invoice.*']);
  if (!measured.stdout.includes(WANTED)) throw new Error(`find said:\n${measured.stdout}`);
  return measured;
}

function checksumMs(list) {
  const startedMs = performance.now();
  execFileSync('sha256sum', [list]);
  return performance.now() - startedMs;
}

const stack = await startStack();
try {
  const { id, volumes } = await takeSnapshot(stack);
  const list = `${volumes[0].location}.checksums.jsonl`;
  const contenders = {
    'restore, by its path': () => restoreOne(stack, id, WANTED),
    'restore, by a pattern': () => restoreOne(stack, id, '*.pdf'),
    find: () => findOne(stack),
  };
  const [results, floors] = [{}, []];
  for (let round = 0; round < rounds; round++) {
    floors.push(checksumMs(list));
    for (const [name, run] of Object.entries(contenders)) (results[name] ??= []).push(await run());
  }

  const listMegabytes = (fs.statSync(list).size / 1e6).toFixed(0);
  console.log(
    `${files} files, whose list has ${listMegabytes} MB; sha256sum reads that in ${median(floors).toFixed(0)} ms`,
  );
  console.log(
    `The whole command, as the median of ${rounds}, and the peak of the agent with its children`,
  );
  for (const [name, all] of Object.entries(results)) {
    const [ms, peak] = [median(all.map((each) => each.ms)), highest(all.map((each) => each.peak))];
    const ratio = (ms / median(floors)).toFixed(1);
    console.log(
      `  ${name.padEnd(24)}${ms.toFixed(0).padStart(7)} ms (${ratio} times sha256sum)  ${peakText(peak)}`,
    );
  }
  console.log('  target for a restore from 500,000: under 5,000 ms and 256 MB');
} finally {
  await stack.stop();
}
