import type { Capture } from '@app/domain/capture/state.js';
import { done, ok, unknown, type Outcome } from '@app/domain/outcome.js';
import type { Channel, TurnRequest } from '@app/domain/ports/site.js';
import { keepsFiles } from '@app/domain/snapshot/cuts.js';
import { usesSite } from '@app/domain/specs/hold.js';
import { volumeTraits } from '@app/domain/specs/volume-kinds.js';
import { isReadByServer, sourceOf, type VolumeSpec } from '@app/domain/specs/volume.js';
import { attempt } from '../hooks.js';
import { callFor } from '../snapshot/scope.js';
import type { CaptureScope } from './scope.js';

/** For the agent to answer. The time that it then keeps the run in its queue does not count. */
const ANSWER_TIMEOUT_MS = 30_000;
const NOTICE_AFTER_MS = 3000;

type Turn = Pick<Channel, 'close'>;

const sitesInOrder = (specs: readonly { readonly site: string }[]): string[] =>
  [...new Set(specs.map(({ site }) => site))].sort();

const fileVolumes = ({ cuts }: Capture): VolumeSpec[] =>
  cuts.filter(keepsFiles).map(({ spec }) => spec);

const holdSites = ({ holds }: Capture): string[] =>
  sitesInOrder(holds.map(({ spec }) => spec).filter(usesSite));

function copyRequest(run: Capture, site: string): TurnRequest {
  const volumes = fileVolumes(run).filter((volume) => volume.site === site);
  const sources = volumes.flatMap(({ method }) => {
    const path = volumeTraits(method.kind).cut === 'file-by-file' ? sourceOf(method) : null;
    return path === null ? [] : { path, exclude: method.exclude ?? [] };
  });
  const hasDump = volumes.some(({ method }) => isReadByServer(method));
  return { to: 'copy', runId: run.id, sources, hasDump, hasHold: holdSites(run).includes(site) };
}

/** Has the run say what it waits for, once that has lasted long enough to look like a hang. */
class WaitNotice {
  private cancel: (() => void) | null = null;
  private isShown = false;

  constructor(
    private readonly scope: CaptureScope,
    private readonly site: string,
  ) {}

  readonly begin = (): void => {
    this.cancel ??= this.scope.ports.clock.after(NOTICE_AFTER_MS, () => {
      this.isShown = true;
      this.scope.driven.feed({ kind: 'queued', site: this.site });
    });
  };

  readonly end = (): void => {
    this.cancel?.();
    if (this.isShown) this.scope.driven.feed({ kind: 'queued', site: null });
  };
}

/**
 * An attempt's turns at its agents. Every run takes them in one order: those to copy, its worker's
 * permit, then those to hold, each by the site's name. So no two runs wait for each other.
 */
export class Turns {
  private readonly taken: Turn[] = [];
  private closed = false;

  toCopy(scope: CaptureScope): Promise<Outcome> {
    const { run } = scope;
    return this.takeAll(scope, sitesInOrder(fileVolumes(run)), (site) => copyRequest(run, site));
  }

  toHold(scope: CaptureScope): Promise<Outcome> {
    const { run } = scope;
    return this.takeAll(scope, holdSites(run), () => ({ to: 'hold', runId: run.id }));
  }

  close(): void {
    this.closed = true;
    for (const turn of this.taken.splice(0)) turn.close();
  }

  private async takeAll(
    scope: CaptureScope,
    sites: readonly string[],
    requestAt: (site: string) => TurnRequest,
  ): Promise<Outcome> {
    for (const site of sites) {
      const turn = await attempt(() => this.take(scope, site, requestAt(site)));
      if (turn.is === 'unknown') return turn;
      // An agent of the first release gives no turns. Any other refusal is met again by the next step.
      if (turn.is === 'ok' && turn.value) this.taken.push(turn.value);
      if (!this.closed) continue;
      this.close();
      return unknown('The run stopped while it waited for its turn.');
    }
    return done;
  }

  private async take(
    scope: CaptureScope,
    name: string,
    request: TurnRequest,
  ): Promise<Outcome<Turn | null>> {
    const { ports, run } = scope;
    const site = await ports.sites.find(name, run.id);
    if (site?.kind !== 'agent') return ok(null);
    const call = callFor(scope, {
      step: 'turn',
      key: `${run.id}-turn`,
      timeoutMs: ANSWER_TIMEOUT_MS,
    });
    const notice = new WaitNotice(scope, name);
    return site.takeTurn(request, { ...call, onQueued: notice.begin }).finally(notice.end);
  }
}
