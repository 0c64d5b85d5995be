/** What a snapshot's phase does not say. The CLI, the console, plans and the metrics all ask here. */
import { isDiscardFailure } from './discards.js';
import type { CopyRow, HoldRow, SnapshotRow, VerificationRow } from './row.js';

export const FLAWS = [
  'Missing',
  'Damaged',
  'VerificationFailed',
  'Unusable',
  'DeletionStuck',
  'Deleting',
  'ReplicationFailing',
  'NotConfirmed',
  'VerificationInconclusive',
] as const;

export type Flaw = (typeof FLAWS)[number];

export const FLAW_WORDS: Readonly<Record<Flaw, string>> = {
  Missing: 'Missing',
  Damaged: 'Damaged',
  VerificationFailed: 'failed verification',
  Unusable: 'not usable',
  DeletionStuck: 'deletion stuck',
  Deleting: 'being deleted',
  ReplicationFailing: 'replication failing',
  NotConfirmed: 'not confirmed',
  VerificationInconclusive: 'verification inconclusive',
};

/** The others say nothing against the data. */
export const isGrave = (flaw: Flaw): boolean =>
  !['Deleting', 'ReplicationFailing', 'NotConfirmed', 'VerificationInconclusive'].includes(flaw);

/** A copy's `error` while retention removes it, and leaves the others. */
export const BEING_REMOVED = 'It is being removed.';

type Result<State> = { readonly state: State; readonly error: string | null };

/** The first release's workers and servers give neither `copies` nor `lastVerification`. */
export type Condition = Pick<SnapshotRow, 'phase' | 'activity' | 'usable' | 'warnings'> & {
  readonly verification: Result<'Running' | 'Succeeded' | 'Failed'> | null;
  readonly lastVerification?: Result<VerificationRow['state']> | null;
  readonly copies?: readonly Result<CopyRow['state']>[];
};

export type Finding = { readonly flaw: Flaw; readonly error: string | null };

export const copiesOf = ({ copies = [] }: Partial<SnapshotRow>): readonly CopyRow[] => copies;

/** Of the copy where it was cut. */
export const storedBytesOf = (row: SnapshotRow): number | null =>
  copiesOf(row).find(({ repository, state }) => repository === null && state !== 'Deleted')
    ?.storedBytes ?? null;

/** No flaw, since it says nothing against the data. */
export const resolvedHolds = ({ holds }: Pick<SnapshotRow, 'holds'>): HoldRow[] =>
  holds.filter(({ releasedBy }) => releasedBy === 'operator');

function ofCopy({ state, error }: Result<CopyRow['state']>): Finding[] {
  if (state === 'Missing' || state === 'Damaged') return [{ flaw: state, error }];
  if (error === null || state === 'Deleted') return [];
  return [{ flaw: state === 'Pending' ? 'ReplicationFailing' : 'NotConfirmed', error }];
}

function ofVerification({ lastVerification, verification, usable }: Condition): Finding[] {
  const { state, error = null } = lastVerification ?? verification ?? {};
  if (state !== 'Failed' && state !== 'Inconclusive') return [];
  // `verification` says Failed for no answer too, which leaves the snapshot usable.
  const isVerdict = lastVerification ? state === 'Failed' : !usable;
  return [{ flaw: isVerdict ? 'VerificationFailed' : 'VerificationInconclusive', error }];
}

/** Worst first. Never empty for a snapshot that is `Succeeded` and not usable. */
export function findingsOf(row: Condition): Finding[] {
  if (row.phase === 'Deleted' || row.phase === 'Forgotten') return [];
  const stuck = row.warnings.find(isDiscardFailure) ?? null;
  if (row.activity === 'deleting') {
    return [{ flaw: stuck === null ? 'Deleting' : 'DeletionStuck', error: stuck }];
  }
  const copies = (row.copies ?? []).filter(
    ({ error }) => error !== BEING_REMOVED || stuck !== null,
  );
  const found = [...copies.flatMap(ofCopy), ...ofVerification(row)];
  if (row.phase === 'Succeeded' && !row.usable && !found.some(({ flaw }) => isGrave(flaw)))
    found.push({ flaw: 'Unusable', error: null });
  return found.sort((a, b) => FLAWS.indexOf(a.flaw) - FLAWS.indexOf(b.flaw));
}

export const flawsOf = (row: Condition): Flaw[] => [
  ...new Set(findingsOf(row).map(({ flaw }) => flaw)),
];
