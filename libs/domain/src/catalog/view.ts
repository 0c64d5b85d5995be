import { firstDueMs, removalFailure } from '../snapshot/discards.js';
import { BEING_REMOVED } from '../snapshot/flaws.js';
import { copyRow, keptForLoss } from '../snapshot/keeping.js';
import { sameMarks } from '../snapshot/marks.js';
import type { CopyRow, SnapshotRow } from '../snapshot/row.js';
import { timeOrNull } from '../time.js';
import type { View } from '../workflow.js';
import { awaitsReaders, heldCopies, isGoing, isLocalGone, isPresent, marksOf } from './copies.js';
import type { Replica } from './replica.js';
import { dataLock, type StoredSnapshot } from './state.js';

const NO_CUT = { cutId: null, consistency: null, location: null, bytes: null, output: null };

function localRows(stored: StoredSnapshot): CopyRow[] {
  const { captured, copy, local, stage } = stored;
  if (local === 'none') return [];
  return captured.copies.map(({ storedBytes }) => {
    const row = copyRow(copy, storedBytes);
    if (stage === 'deleted' || isLocalGone(stored))
      return { ...row, state: 'Deleted', error: null };
    return local === 'stored' || stage === 'deleting' ? row : { ...row, error: BEING_REMOVED };
  });
}

function replicaRows({ repository, stage, copy, storedBytes, identity }: Replica): CopyRow[] {
  const row = { ...copyRow(copy, storedBytes), repository };
  if (stage === 'stored') return [row];
  if (stage === 'uploading') return [{ ...row, state: 'Pending', error: copy.error }];
  if (stage !== 'removed') return [{ ...row, error: copy.error ?? BEING_REMOVED }];
  return identity === null ? [] : [{ ...row, state: 'Deleted', error: null }];
}

function copyRows(stored: StoredSnapshot): CopyRow[] {
  if (stored.stage === 'forgotten') return [];
  return [...localRows(stored), ...stored.replicas.flatMap(replicaRows)];
}

function replicaWarnings(stored: StoredSnapshot): string[] {
  return stored.replicas.flatMap(({ repository, stage, copy, refusedMarks }) => {
    if (stage === 'removing' && copy.error !== null)
      return [removalFailure(`The copy in "${repository}"`, copy.error)];
    return stage === 'stored' && sameMarks(marksOf(stored), refusedMarks)
      ? [
          `Repository "${repository}" could not record its pin or its verdict, so an import will lack that.`,
        ]
      : [];
  });
}

function phaseOf({ stage, captured }: StoredSnapshot): SnapshotRow['phase'] {
  if (stage === 'deleted') return 'Deleted';
  return stage === 'forgotten' ? 'Forgotten' : captured.phase;
}

function activityOf(stored: StoredSnapshot): SnapshotRow['activity'] {
  const { stage } = stored;
  if (stage === 'kept') return isGoing(stored) ? 'deleting' : null;
  return stage === 'verifying' || stage === 'deleting' ? stage : null;
}

const isUsable = (stored: StoredSnapshot): boolean =>
  !isGoing(stored) &&
  stored.soundness === 'sound' &&
  heldCopies(stored).some((held) => isPresent(held) && !held.isDoomed);

export function storedRow(stored: StoredSnapshot): SnapshotRow {
  const { captured, pinned, verification, lastVerification, loss, blockedBy } = stored;
  const kept = loss === null || isGoing(stored) ? [] : [`This snapshot ${keptForLoss(loss)}`];
  const isEmptied = isGoing(stored) && stored.cuts.length === 0;
  const gone = isEmptied ? NO_CUT : isLocalGone(stored) ? { location: null } : {};
  return {
    ...captured,
    pinned,
    verification,
    lastVerification,
    blockedBy,
    warnings: [...stored.warnings, ...replicaWarnings(stored), ...kept],
    copies: copyRows(stored),
    phase: phaseOf(stored),
    activity: activityOf(stored),
    usable: isUsable(stored),
    consistency: isEmptied ? null : captured.consistency,
    cutAt: isGoing(stored) ? timeOrNull(stored.cutAtMs) : captured.cutAt,
    verifiedAt: timeOrNull(stored.verifiedAtMs),
    drilledAt: timeOrNull(stored.drilledAtMs),
    volumes: captured.volumes.map((volume) => ({ ...volume, ...gone })),
  };
}

export function view(stored: StoredSnapshot): View<SnapshotRow> {
  const { stage, cuts, discards, locked } = stored;
  const row = storedRow(stored);
  const settled = row.activity === null;
  const isDeleting = stage === 'deleting' && (locked || cuts.length > 0);
  return {
    namespace: row.namespace,
    name: row.plan,
    holdsName: false,
    phase: row.phase,
    row,
    dueAtMs: firstDueMs(stored),
    locks: isDeleting || awaitsReaders(stored) ? [dataLock(stored.id)] : [],
    locked,
    urgent: false,
    settled,
    expirableSinceMs: settled && cuts.length + discards.length === 0 ? stored.changedAtMs : null,
  };
}
