import { done, ok } from '@app/domain/outcome.js';
import { volumeRef, type SnapshotData } from '@app/domain/snapshot/cuts.js';
import type { Discarding, DiscardResult } from '@app/domain/snapshot/discards.js';
import { findSealed } from './find-sealed.js';
import { cutCall, present, type Scope } from './scope.js';

export async function discard(
  scope: Scope<SnapshotData & Discarding>,
  cutId: string,
): Promise<DiscardResult> {
  const { cut, sparedIf } = present(
    scope.run.discards.find((pending) => pending.cut.cutId === cutId),
    `discard of ${cutId}`,
  );
  const found = sparedIf === null ? ok(null) : await findSealed(scope, cut.spec.name);
  if (found.is !== 'ok') return { kind: 'discarded', cutId, outcome: found };
  const onDisk = found.value;
  const sealed = onDisk?.whole ? { sealed: onDisk.whole } : {};
  const isNamed = onDisk?.cutIds.includes(cutId) === true;
  if (isNamed && (sparedIf === 'sealed' || onDisk.isEverywhere))
    return { kind: 'discarded', cutId, outcome: done, sparedIn: onDisk.directory, ...sealed };

  const outcome = await scope.ports.volumes.discard(
    volumeRef(scope.run, cut),
    cut.status !== 'planned',
    cutCall(scope, cut, 'delete'),
    cut.artifact ?? undefined,
    // The site may lead to another host by now, or a disk may have been mounted.
    { unlessSealed: sparedIf !== null && !isNamed },
  );
  return { kind: 'discarded', cutId, outcome, ...sealed };
}
