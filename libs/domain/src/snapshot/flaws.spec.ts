import { evolveDiscards, removalFailure } from './discards.js';
import { BEING_REMOVED, flawsOf, type Condition } from './flaws.js';

const released: Condition = {
  phase: 'Succeeded',
  activity: null,
  usable: true,
  warnings: [],
  verification: null,
};
const failed = { state: 'Failed', error: 'No.' } as const;
const silent = { state: 'Inconclusive', error: 'No answer.' } as const;
const copy = (state: 'Present' | 'Missing' | 'Damaged', error: string | null): object => ({
  copies: [{ state, error }],
});

it.each<[Partial<Condition>, string]>([
  [copy('Present', null), ''],
  [copy('Present', 'No answer.'), 'NotConfirmed'],
  [copy('Present', BEING_REMOVED), ''],
  [
    { ...copy('Present', BEING_REMOVED), warnings: [removalFailure('Cut a-v0', 'No.')] },
    'NotConfirmed',
  ],
  [{ ...copy('Missing', 'Gone.'), usable: false }, 'Missing'],
  [
    { ...copy('Damaged', 'Rot.'), usable: false, lastVerification: failed },
    'Damaged VerificationFailed',
  ],
  [{ verification: failed, lastVerification: silent }, 'VerificationInconclusive'],
  [{ usable: false, lastVerification: silent }, 'Unusable VerificationInconclusive'],
  [{ usable: false, activity: 'deleting' }, 'Deleting'],
  [{ usable: false, phase: 'Deleted', lastVerification: failed }, ''],
  [{ usable: false, phase: 'Failed' }, ''],
])('finds in %j: %s', (change, flaws) => {
  expect(flawsOf({ ...released, ...change }).join(' ')).toBe(flaws);
});

it('judges a row of the first release by its verification', () => {
  const tried = { ...released, verification: failed };
  expect(flawsOf(released)).toEqual([]);
  expect(flawsOf(tried)).toEqual(['VerificationInconclusive']);
  expect(flawsOf({ ...tried, usable: false })).toEqual(['VerificationFailed']);
});

it('calls a deletion stuck once a discard has failed', () => {
  const { warnings } = evolveDiscards(
    { discards: [], warnings: [] },
    { type: 'CutDiscarded', cutId: 'a-v0', error: 'Read-only.', againAtMs: 1 },
  );
  expect(flawsOf({ ...released, activity: 'deleting', warnings })).toEqual(['DeletionStuck']);
});
