// For how long a restore in place has the application stopped, beyond its own hooks, by size.
// Usage: node test/bench/in-place.js [--megabytes 100,1000] [--rounds 5]
// Set TMPDIR to choose the filesystem.
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startStack } from '../support/stack.js';
import { median } from './turns.js';

const { values } = parseArgs({
  options: {
    megabytes: { type: 'string', default: '100,1000' },
    rounds: { type: 'string', default: '5' },
  },
});
const sizes = values.megabytes.split(',').map(Number);

const FILES_PER_MEGABYTE = 5;
const FILES_PER_DIRECTORY = 100;
const VOLUMES = ['data', 'logs'];

/** Each hook only reads the clock, so the gap between the two readings is Stillpoint's. */
async function prepare(stack, megabytes) {
  const name = `size-${megabytes}`;
  const content = randomBytes(1e6 / FILES_PER_MEGABYTE);
  for (let index = 0; index < megabytes * FILES_PER_MEGABYTE; index++) {
    const volume = VOLUMES[index % VOLUMES.length];
    stack.file(`${name}/${volume}/${Math.floor(index / FILES_PER_DIRECTORY)}/${index}`, content);
    // Else a connection that the api has closed meanwhile would be used again.
    await nextTurn();
  }
  const clock = (event) => join(stack.root, `${name}.${event}`);
  const note = (event) => ['sh', '-c', 'date +%s%N >"$0"', clock(event)];
  await stack.applyPlan(name, {
    volumes: VOLUMES.map((volume) => ({
      name: volume,
      copy: { path: stack.dir(`${name}/${volume}`), to: stack.dir('to') },
    })),
    restore: {
      holds: [{ name: 'service', exec: { quiesce: note('stop'), unquiesce: note('start') } }],
    },
  });
  let snapshot = await stack.snapshot(name);
  while (snapshot.finishedAt === null) snapshot = await stack.settled(snapshot.id);
  const read = (event) => BigInt(fs.readFileSync(clock(event), 'utf8').trim());
  return {
    megabytes,
    snapshot,
    stoppedMs: () => Number(read('start') - read('stop')) / 1e6,
    stops: [],
    wholes: [],
  };
}

async function measure(stack, subject) {
  const startedMs = performance.now();
  let restore = await stack.post('/v1/restores', { snapshot: subject.snapshot.id, inPlace: true });
  while (restore.finishedAt === null && restore.phase !== 'Stuck') {
    restore = await stack.get(`/v1/restores/${restore.id}?wait=60s`);
  }
  if (restore.phase !== 'Succeeded') throw new Error(restore.message);
  subject.wholes.push(performance.now() - startedMs);
  subject.stops.push(subject.stoppedMs());
  for (const { kept } of restore.volumes) fs.rmSync(kept, { recursive: true });
}

const stack = await startStack();
try {
  const subjects = [];
  for (const megabytes of sizes) subjects.push(await prepare(stack, megabytes));
  // In turns, so that a change in the machine's load falls on each alike.
  for (let round = 0; round < Number(values.rounds); round++)
    for (const subject of subjects) await measure(stack, subject);

  for (const { megabytes, stops, wholes } of subjects) {
    const ratio = (median(stops) / median(subjects[0].stops)).toFixed(2);
    console.log(
      `${String(megabytes).padStart(6)} MB  stopped p50 ${median(stops).toFixed(0)} ms, ` +
        `worst ${Math.max(...stops).toFixed(0)} ms, ${ratio} times the first; ` +
        `the whole restore ${(median(wholes) / 1000).toFixed(1)} s`,
    );
  }
} finally {
  await stack.stop();
}
