/** What a snapshot's copies add up to. */
import { keepsFiles } from '../snapshot/cuts.js';
import { stateOf, type Copy } from '../snapshot/keeping.js';
import { sameMarks, type Marks } from '../snapshot/marks.js';
import type { SnapshotRequest } from '../snapshot/request.js';
import { replicatedFrom } from '../specs/volume.js';
import type { Marking, Replica } from './replica.js';
import type { StoredSnapshot } from './state.js';

export type HeldCopy = {
  /** Null for the copy where it was cut. */
  readonly repository: string | null;
  readonly copy: Copy;
  readonly isDoomed: boolean;
};

/** The copies that are not being written or removed, the one where it was cut first. */
export function heldCopies({ hasData, local, copy, replicas }: StoredSnapshot): HeldCopy[] {
  if (!hasData) return [];
  return [{ repository: null, stage: local, copy }, ...replicas]
    .filter(({ stage }) => stage === 'stored' || stage === 'doomed')
    .map(({ repository, copy, stage }) => ({ repository, copy, isDoomed: stage === 'doomed' }));
}

export const heldCopy = (stored: StoredSnapshot, repository: string | null): HeldCopy | undefined =>
  heldCopies(stored).find((held) => held.repository === repository);

export const isPresent = ({ copy }: { readonly copy: Copy }): boolean =>
  stateOf(copy) === 'Present';

export const replicaIn = ({ replicas }: StoredSnapshot, repository: string): Replica | undefined =>
  replicas.find((replica) => replica.repository === repository);

export const isLocalGone = ({ local, discards }: StoredSnapshot): boolean =>
  local === 'none' || (local === 'discarded' && !discards.some(({ isData }) => isData));

/** Its deletion was asked for, or the removal of its last copy. */
export function isGoing({ stage, local, replicas }: StoredSnapshot): boolean {
  if (stage !== 'kept' && stage !== 'verifying') return true;
  const stays = (replica: Replica): boolean => ['uploading', 'stored'].includes(replica.stage);
  return local !== 'stored' && !replicas.some(stays);
}

/** A copy's removal waits for the runs that read the snapshot, but keeps none out afterwards. */
export const awaitsReaders = (stored: StoredSnapshot): boolean =>
  heldCopies(stored).some(({ isDoomed }) => isDoomed);

export const marksOf = ({ pinned, soundness }: StoredSnapshot): Marks => ({
  pinned,
  failed: soundness === 'damaged',
});

export const needsMarks = (stored: StoredSnapshot, { marks, refusedMarks }: Marking): boolean =>
  !sameMarks(marksOf(stored), marks) && !sameMarks(marksOf(stored), refusedMarks);

export const needsLocalMarks = (stored: StoredSnapshot): boolean =>
  needsMarks(stored, stored.marking) &&
  !isGoing(stored) &&
  heldCopy(stored, null) !== undefined &&
  stored.cuts.some(keepsFiles);

/** Why no repository can take a snapshot of this plan, if none can. */
export function whyUnreplicable({ spec }: SnapshotRequest): string | null {
  const volume = spec.volumes.find(({ method }) => replicatedFrom(method) === null);
  return volume ? `Volume "${volume.name}" (${volume.method.kind}) cannot be replicated.` : null;
}

/** Why this snapshot cannot be uploaded now, if it cannot. */
export function whyNotUploadable(stored: StoredSnapshot): string | null {
  const local = heldCopy(stored, null);
  if (!local || stored.stage === 'deleting') return 'It has no copy left where it was cut.';
  if (!isPresent(local)) return `The copy where it was cut is ${stateOf(local.copy)}.`;
  if (stored.soundness !== 'sound') return 'It has not passed its verification.';
  return whyUnreplicable(stored.request);
}
