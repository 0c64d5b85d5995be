import { existsSync } from 'node:fs';
import { Refusal } from '@app/domain/outcome.js';
import type { CutPlace, DeleteRequest, DiscardRequest } from '@app/protocol/agent/volumes.js';
import { syncDirectory } from '../fs/durable.js';
import { removeIfEmpty, removeTree } from '../fs/remove.js';
import { dropScratch } from '../restore/scratch.js';
import { directoryAt } from './directory-id.js';
import type { FileHost } from './host.js';
import { layoutOf } from './layout.js';
import { claimOn, isSealed, isThere } from './traces.js';
import type { Whereabouts } from './whereabouts.js';

/** Creates nothing, so that it works on a full disk. Files that others put beside ours stay. */
function remove(place: CutPlace, ownsFinalPath: boolean, host: FileHost): void {
  const layout = layoutOf(place);
  host.remove(layout.stagedTree);
  removeTree(layout.staging);

  if (ownsFinalPath) {
    dropScratch(place);
    host.remove(layout.tree);
    for (const file of [layout.manifestDraft, layout.marks, layout.manifest, layout.inventory])
      removeTree(file);
  }
  removeIfEmpty(layout.snapshot);
  if (existsSync(place.to)) syncDirectory(place.to);
}

/** The worker looks again before its next try, and then adopts the cut or leaves it alone. */
function refuseIfSealed({ place, unlessSealed }: DiscardRequest | DeleteRequest): void {
  const layout = layoutOf(place);
  if (unlessSealed && isSealed(layout, place.cutId))
    throw new Refusal(`${layout.snapshot} has turned out to hold a finished snapshot.`);
}

export function discardCut(request: DiscardRequest, host: FileHost): void {
  const { place, wasAsked } = request;
  const layout = layoutOf(place);
  // Whatever made the destination unfit for the pre-copy must not fail this too, for ever.
  if (!wasAsked && !existsSync(layout.staging)) return;
  refuseIfSealed(request);
  const claim = claimOn(layout, place.cutId);
  remove(place, claim === 'inventory' || claim === 'manifest', host);
}

/** Removes a finished cut. Throws a `Refusal` unless it is then known to be gone. */
export async function deleteCut(
  cut: DeleteRequest,
  host: FileHost,
  whereabouts: Whereabouts,
): Promise<void> {
  const { place } = cut;
  const layout = layoutOf(place);
  const directory = directoryAt(place.to);
  refuseIfSealed(cut);
  const claim = claimOn(layout, place.cutId);
  const hasRemains = isThere(layout.tree) || isThere(layout.inventory);
  if (claim === 'unclear' && hasRemains) {
    throw new Refusal(
      `Nothing in ${layout.snapshot} says that ${layout.tree} is still this snapshot's, so it ` +
        'was left alone. Remove it and its checksums by hand.',
    );
  }
  // Having been finished, it had the path, and no other cut has taken it since.
  const isFound = hasRemains && claim !== 'another cut';
  const doubt = await whereabouts.doubt(cut, directory);
  if (doubt !== null) {
    if (!isFound || directory === null) throw new Refusal(doubt);
    await whereabouts.remember([place.cutId], directory);
  }
  remove(place, isFound || claim === 'manifest', host);
  if (directoryAt(place.to)?.id !== directory?.id) {
    throw new Refusal(`${place.to} was moved or unmounted during the deletion.`);
  }
  // A full disk may have had no room for the note before.
  if (doubt !== null && directory !== null) await whereabouts.remember([place.cutId], directory);
}
