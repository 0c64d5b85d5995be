import type { ReactNode } from 'react';
import { BEING_REMOVED, copiesOf } from '@app/domain/snapshot/flaws.js';
import type { CopyRow } from '@app/domain/snapshot/row.js';
import type { Snapshot } from '@app/protocol/rest/client.js';
import { Badge } from '../parts/badge.js';
import type { Tone } from '../tone.js';

export type Place = { readonly place: string; readonly word: string | null; readonly tone: Tone };

function standing(
  { state, error }: CopyRow,
  { usable }: Snapshot,
): [word: string | null, tone: Tone] {
  if (state === 'Pending')
    return error === null ? ['uploading', 'busy'] : ['upload failing', 'warn'];
  if (state !== 'Present') return [state.toLowerCase(), 'bad'];
  if (error === BEING_REMOVED) return ['being removed', 'quiet'];
  if (!usable) return ['not usable', 'bad'];
  return error === null ? [null, 'good'] : ['not confirmed', 'warn'];
}

/** Each place that has a copy, or should have. `word` is what is amiss there. */
export function placesOf(snapshot: Snapshot): Place[] {
  const sites = [...new Set(snapshot.volumes.map(({ site }) => site))].join(', ');
  return copiesOf(snapshot)
    .filter(({ state }) => state !== 'Deleted')
    .map((copy) => {
      const [word, tone] = standing(copy, snapshot);
      return {
        place: copy.repository === null ? `on ${sites}` : `in ${copy.repository}`,
        word,
        tone,
      };
    });
}

export const describe = ({ place, word }: Place): string =>
  word === null ? place : `${place}: ${word}`;

export function Copies(snapshot: Snapshot): ReactNode {
  const places = placesOf(snapshot);
  return (
    places.length > 0 && (
      <span className="copies">
        {places.map((each) => (
          <Badge key={each.place} state={describe(each)} tone={each.tone} />
        ))}
      </span>
    )
  );
}
