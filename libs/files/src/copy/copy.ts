import { readdirSync, realpathSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '@app/domain/outcome.js';
import type { CopyOptions, RevisedCut } from '@app/protocol/agent/volumes.js';
import { BulkIo } from '../bulk/bulk-io.js';
import {
  beginStaging,
  checkedSource,
  thisBoot,
  writeMarker,
  writeNotes,
  type AllowedCut,
  type StagedCut,
} from '../cut/staging.js';
import { ifPresent } from '../fs/faults.js';
import { isMountPoint, mountOf } from '../fs/mounts.js';
import { Mirror, type Observations } from './mirror.js';
import { Pass } from './pass.js';
import { openPrevious, type Previous } from './previous.js';
import { mountsOfSource } from './source-mounts.js';
import { Source } from './source.js';
import { checkSpace } from './space.js';
import { SETTLE_MS } from './stamp.js';

const MAX_CATCH_UPS = 2;
/** A pass that costs less than this is over in milliseconds, and another would gain nothing. */
const SLIGHT_COST = 32 * 1024 * 1024;
/** In this time a database adds little to the files that it already had in use. */
const BRIEF_PASS_MS = 10_000;

/** A timer may fire a little early, and a file's time may lie in the future. */
const untilSettled = ({ settledAtMs }: Pass): Promise<void> =>
  sleep(Math.max(0, Math.min(settledAtMs - Date.now(), SETTLE_MS) + 5));

/** Each pass leaves the next only what changed meanwhile, and what was too fresh to be trusted. */
async function preCopy(
  mirror: Mirror,
  previous: Previous | null,
  options: CopyOptions,
): Promise<void> {
  const startedMs = performance.now();
  let pass = new Pass('first', previous);
  await mirror.update(pass);
  // The checkpoint that such a hold takes next rewrites the files in use, caught up or not.
  if (options.walIsOwed && performance.now() - startedMs < BRIEF_PASS_MS) return;
  for (let count = 0; count < MAX_CATCH_UPS && pass.cost > SLIGHT_COST; count++) {
    if (count === 0 && pass.unsettledCost > SLIGHT_COST) await untilSettled(pass);
    const costBefore = pass.cost;
    await mirror.update((pass = new Pass('catch-up')));
    if (pass.cost > costBefore / 2) return;
  }
}

/** Gives the warnings for what the window saw, or throws if the cut cannot be good. */
function judged(seen: Observations, writers: CopyOptions['writers']): string[] {
  const skipped = seen.special.under('Pipes and devices were not copied');
  if (writers === 'harmless') return skipped;
  if (writers === 'paused' && seen.vanished.count > 0) {
    throw new Refusal(
      `${seen.vanished.list().join(', ')} vanished during the cut, so something still writes ` +
        'there under the holds. Hold that writer too, or leave its files out with "exclude".',
    );
  }
  return [
    ...skipped,
    ...seen.vanished.under('Vanished during the cut, and left out'),
    ...seen.changedMeanwhile.under('Changed while being copied, and may be torn'),
  ];
}

/** Empty snapshots would succeed one after another, until retention had deleted the real ones. */
function refuseIfUnmounted(root: string, previous: Previous | null): void {
  const point = previous?.mount ?? null;
  if (point === null || isMountPoint(point) || readdirSync(root).length > 0) return;
  throw new Refusal(
    `${root} is empty, and ${point} is no longer a mount point, as it was at the last snapshot. ` +
      `Mount it. If that is meant, put any file in ${root} for one snapshot.`,
  );
}

export async function prepareCopy(request: AllowedCut, options: CopyOptions): Promise<StagedCut> {
  const { place } = request;
  const root = checkedSource(request);
  const device = statSync(root).dev;
  const mount = mountOf(root)?.point ?? null;
  const source = new Source(root, options.exclude, options.walIsOwed);
  const layout = beginStaging(request);
  // Threads that the pre-copy starts are kept for the window, which must not wait for them.
  const io = new BulkIo();
  const mirror = new Mirror(source, layout.stagedTree, io, options.changes);

  const estimated = openPrevious(place, root);
  const previous = openPrevious(place, root);
  try {
    refuseIfUnmounted(root, previous);
    checkSpace(source, place.to, layout.staging, estimated);
    await preCopy(mirror, previous, options);
    writeNotes(layout, mirror.notes());
  } catch (error) {
    await io.close();
    throw error;
  } finally {
    estimated?.files.close();
    previous?.files.close();
  }
  const unsyncedIn = thisBoot();

  const checkInPlace = (): void => {
    const now = ifPresent(() => realpathSync.native(request.source));
    if (now === root && statSync(root).dev === device) return;
    throw new Refusal(`${request.source} was moved or unmounted after the copy had begun.`);
  };

  const cut = async (revised?: RevisedCut): Promise<undefined> => {
    checkInPlace();
    const seen = await mirror.update(new Pass('window'));
    // Files that vanished may have been excused one by one.
    checkInPlace();
    const warnings = judged(seen, (revised ?? options).writers);
    warnings.push(...mirror.writer.losses.warnings());
    if (mirror.isEmpty && previous?.hasFiles) {
      warnings.push(
        `${request.source} is empty, but had files at the last snapshot. Is it mounted?`,
      );
    }
    const { mounts, warnings: unmounted } = mountsOfSource(root, options.exclude, previous);
    warnings.push(...unmounted);
    writeMarker(layout, {
      mounts,
      source: root,
      mount,
      warnings,
      rewritten: seen.rewritten,
      foreignXattrs: mirror.writer.foreignNames,
      unsyncedIn,
    });
  };
  // The threads are idle by then, and the window does not wait for their end either.
  return (revised) => cut(revised).finally(() => void io.close());
}
