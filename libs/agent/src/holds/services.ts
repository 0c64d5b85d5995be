import { Refusal } from '@app/domain/outcome.js';
import type { GuardJob } from '@app/guard/node/job.js';
import { HoldRecord } from '@app/guard/node/record.js';
import { revoke } from '@app/guard/node/revoke.js';
import { driverConfigSchema } from '@app/holds/kinds.js';
import { startTimer, within } from '@app/process/deadline.js';
import { orderRequestSchema, revokeRequestSchema } from '@app/protocol/agent/holds.js';
import { question, service, type Peer, type Services } from '@app/protocol/agent/service.js';
import { formatLine } from '@app/protocol/guard.js';
import { surroundingsOf } from '../targets.js';
import { spareGuards } from './guard-process.js';
import { unquiesce } from './unquiesce.js';

const orderRequest = orderRequestSchema(driverConfigSchema());

const RELEASED = formatLine({ says: 'receipt', receipt: 'released' });
/** How long a guard that has released gets to tidy up, and to say that it can take another hold. */
const TIDY_MS = 2000;

async function relay(job: GuardJob, peer: Peer): Promise<void> {
  const guard = spareGuards.take();
  const lines = guard.begin(job);
  const hold = { isReleased: false, isOver: false };
  const toGuard = async (): Promise<void> => {
    for (let line; typeof (line = await peer.receive()) === 'string' && !hold.isOver;)
      guard.relay(line);
  };
  const toWorker = async (): Promise<void> => {
    for (let line; (line = await lines.take()) !== undefined;) {
      hold.isReleased = line === RELEASED;
      peer.send(line);
    }
  };
  try {
    const saying = toWorker();
    await Promise.race([toGuard(), saying]);
    if (hold.isReleased) await within(TIDY_MS, saying);
  } finally {
    hold.isOver = true;
    await spareGuards.giveBack(guard);
  }
}

export const holdServices: Services = {
  'hold.arm': service(orderRequest, async ({ order, timeoutMs }, peer, host) => {
    const { dataDir, allow } = host;
    const surroundings = surroundingsOf(order.target, host.containers);
    if (!surroundings) throw new Error(`${order.label} no longer runs.`);
    if (!new HoldRecord(dataDir, order.holdId).create()) {
      throw new Refusal(
        `Hold ${order.holdId} was armed or revoked before, and an id is good once.`,
      );
    }
    const job = { order, surroundings, dataDir, allow: allow.rules, timeoutMs };
    await relay({ ...job, kind: 'guard', mayStay: true }, peer);
  }),

  'hold.revoke': question(revokeRequestSchema, async ({ holdId, timeoutMs }, { dataDir }) => {
    const patience = new AbortController();
    const timer = startTimer(timeoutMs, () => {
      patience.abort();
    });
    try {
      return await revoke(new HoldRecord(dataDir, holdId), patience.signal);
    } finally {
      clearTimeout(timer);
    }
  }),

  'hold.unquiesce': question(orderRequest, (request, host, { signal }) =>
    unquiesce(request, host, signal),
  ),
};
