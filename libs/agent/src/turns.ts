import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import type { TurnRequest } from '@app/domain/ports/site.js';
import { within } from '@app/process/deadline.js';
import { Slots, type Applicant } from '@app/process/slots.js';
import { service, type Host, type Peer, type Services } from '@app/protocol/agent/service.js';
import { turnRequest } from '@app/protocol/agent/turns.js';
import { lanes } from '@app/volumes/agent/lanes.js';
import type { Tree } from '@app/volumes/agent/size.js';
import { spareGuards } from './holds/guard-process.js';

/** A source that takes longer than this to look at counts as large. */
const SIZING_MS = 10_000;

export type TurnLimits = { readonly windows: number; readonly largeCopies: number };

/** One that is not allowed is not looked at. Its cut is refused, and says why. */
function allowedAmong(sources: readonly Tree[], { allow }: Host): Tree[] {
  return sources.flatMap(({ path, exclude }) => {
    try {
      return { path: allow.path(path), exclude };
    } catch {
      return [];
    }
  });
}

function areLarge(trees: readonly Tree[], applicant: Applicant): Promise<boolean> {
  return lanes.run(
    randomUUID(),
    applicant,
    async (perform) => (await within(SIZING_MS, perform({ is: 'isLarge', trees }))) !== false,
  );
}

/** Bounds the runs that copy and hold on this host, however many workers drive them. */
export class Turns {
  private readonly windows: Slots;
  private readonly smallCopies: Slots;
  private readonly largeCopies: Slots;
  private readonly askers = new Map<string, AbortController>();

  readonly services: Services = {
    'turn.take': service(turnRequest, (request, peer, host) => this.serve(request, peer, host)),
  };

  constructor({ windows, largeCopies }: TurnLimits) {
    const cores = availableParallelism();
    this.windows = new Slots({ atOnce: windows });
    this.smallCopies = new Slots({ atOnce: cores + 1, slow: { afterMs: 1000, atMost: windows } });
    this.largeCopies = new Slots({
      atOnce: Math.max(2, cores >> 1),
      slow: { afterMs: 30_000, atMost: largeCopies },
    });
  }

  /** For the answer to a ping. Empty unless a run waits. */
  get backlog(): string {
    const queues = [this.windows, this.smallCopies, this.largeCopies];
    const waiting = queues.reduce((sum, { waiting }) => sum + waiting, 0);
    return waiting === 0 ? '' : `; snapshots waiting for a turn: ${waiting}`;
  }

  /** A run that asks again has a new worker, and the old one may be paused with its line open. */
  private async serve(request: TurnRequest, peer: Peer, host: Host): Promise<void> {
    const name = `${request.runId} ${request.to}`;
    const ending = new AbortController();
    this.askers.get(name)?.abort();
    this.askers.set(name, ending);
    const ended = once(ending.signal, 'abort');
    peer.signal.addEventListener('abort', () => {
      ending.abort();
    });
    try {
      const free = await this.take(request, { signal: ending.signal, queued: peer.queued }, host);
      peer.send('yours');
      await ended;
      free();
    } finally {
      if (this.askers.get(name) === ending) this.askers.delete(name);
    }
  }

  private async take(request: TurnRequest, applicant: Applicant, host: Host): Promise<() => void> {
    if (request.to === 'hold') return this.windows.take(applicant);
    if (request.hasHold) spareGuards.startAhead();
    const isLarge =
      request.hasDump || (await areLarge(allowedAmong(request.sources, host), applicant));
    return (isLarge ? this.largeCopies : this.smallCopies).take(applicant);
  }
}
