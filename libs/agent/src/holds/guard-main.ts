/** The guard process. It is started detached, and outlives the agent. It has one hold at a time. */
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { messageOf } from '@app/domain/outcome.js';
import type { BoundDriver } from '@app/guard/node/driver.js';
import { Guard } from '@app/guard/node/guard.js';
import { HoldContext } from '@app/guard/node/hold-context.js';
import { guardTitle, IDLE_LINE, LINE_FD, type GuardJob } from '@app/guard/node/job.js';
import { isSettled, receiptEntry } from '@app/guard/node/record.js';
import { recover } from '@app/guard/node/recovery.js';
import { rehearse } from '@app/guard/node/rehearsal.js';
import { Triggers } from '@app/guard/node/triggers.js';
import { loadDriver } from '@app/holds/drivers.js';
import { within } from '@app/process/deadline.js';
import { Inbox } from '@app/process/inbox.js';
import { formatLine, parseWorkerLine, type GuardLine } from '@app/protocol/guard.js';

const LAST_WORDS_MS = 1000;
const MAX_REUSED_BYTES = 96 * 1024 * 1024;

/** Each job has its own triggers, so that a late line for one cannot reach the next. */
const jobs = new Inbox<{ readonly job: GuardJob; readonly triggers: Triggers }>();
let current: Triggers | null = null;
let isEnding = false;
let hasRehearsed = false;

process.title = guardTitle('idle');
const socket = new Socket({ fd: LINE_FD, allowHalfOpen: true });

function write(text: string): void {
  if (socket.writable) socket.write(`${text}\n`);
}

function say(line: GuardLine): void {
  write(formatLine(line));
}

/** Ends the hold, if there is one, and then the process. */
function end(by: 'disconnect' | 'revoke'): void {
  isEnding = true;
  current?.interrupt(by);
  jobs.end();
}

function hear(text: string): void {
  const line = parseWorkerLine(text);
  if (line) current?.hear(line);
  else if (current === null && !isEnding) {
    current = new Triggers();
    jobs.push({ job: JSON.parse(text) as GuardJob, triggers: current });
  }
}

async function driverFor({ order, dataDir }: GuardJob): Promise<BoundDriver> {
  const driver = await loadDriver(order.config);
  if (!order.swap) return driver;
  const { behindSwap } = await import('./gate.js');
  return behindSwap(driver, dataDir, order.swap);
}

/** True if nothing of the hold is left in this process, so that it can take another. */
async function work(job: GuardJob, triggers: Triggers): Promise<boolean> {
  process.title = guardTitle(job.order.holdId);
  const context = new HoldContext(job, say);
  const { record } = context;
  const driver = await driverFor(job);
  if (job.kind === 'recovery') {
    record.note(context.firstEntry);
    await record.flushed();
    await recover(context, driver, job.timeoutMs, triggers.ended);
  } else {
    record.appendNow({ ...context.firstEntry, ...receiptEntry('never') });
    record.keepRecoveryData({ order: job.order, surroundings: job.surroundings });
    if (!hasRehearsed) await rehearse(job);
    hasRehearsed = true;
    const armed = await new Guard(context, driver, triggers).run(job.timeoutMs);
    if (armed.is === 'failed') say({ says: 'refused', reason: armed.reason });
    if (armed.is === 'unknown') say({ says: 'unready', reason: armed.reason });
  }
  await record.flushed();
  const isUnlatched = await context.latch.drop();
  const { receipt, children } = record.read();
  if (isSettled(receipt)) await record.dropRecoveryData();

  const isClean = receipt === 'released' && isUnlatched && children.length === 0;
  const isFit = !isEnding && process.memoryUsage.rss() < MAX_REUSED_BYTES;
  if (!job.mayStay || !driver.leavesNothing || !isClean || !isFit) return false;
  process.title = guardTitle('idle');
  return record.leave();
}

const hangUp = (): void => {
  end('disconnect');
};
createInterface({ input: socket }).on('line', hear).on('close', hangUp).on('error', hangUp);
socket.on('error', hangUp);
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) {
  process.on(signal, () => {
    end('revoke');
  });
}
// A stray error from a database client must end the hold, and not the process that has to end it.
process.on('uncaughtException', (error) => {
  say({ says: 'lost', reason: `The guard met an error: ${messageOf(error)}` });
  hangUp();
});

try {
  for (let next; (next = await jobs.take()) && (await work(next.job, next.triggers));) {
    current = null;
    write(IDLE_LINE);
  }
} catch (error) {
  say({ says: 'unready', reason: `The guard cannot work: ${messageOf(error)}` });
}
await within(LAST_WORDS_MS, new Promise<void>((resolve) => socket.end(resolve)));
process.exit(0);
