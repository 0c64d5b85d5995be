import { FILE_KINDS } from '@app/domain/specs/volume-kinds.js';
import type { Destination, DestinationUse } from '@app/domain/storage.js';
import type { Database } from './database.js';

const POSITIONS_PER_STEP = 50_000;
/** A plan whose measuring was cut short is taken up again after this long. */
const ABANDONED = '15 minutes';

const CHANGES = [
  'SnapshotSucceeded',
  'SnapshotFailed',
  'SnapshotCancelled',
  'SnapshotDeleted',
  'SnapshotForgotten',
  'SnapshotImported',
  'CopyFound',
  'CutDiscarded',
];

/** A time that is too far ahead was set by a wrong clock. */
const passed = (column: string): string =>
  `${column} NOT BETWEEN now() AND now() + interval '1 day'`;

const DUE = `${passed('due_at')} AND ${passed('rests_until')}`;

const WAS_MEASURED = `EXISTS (
  SELECT FROM stillpoint.plan_storage WHERE namespace = e.namespace AND name = e.name)`;

/** Without this, a busy plan with nothing to measure would have all its snapshots read, over and over. */
const HAS_FILES = `EXISTS (
  SELECT FROM stillpoint.streams, json_array_elements(resource -> 'volumes') volume
  WHERE id = e.stream_id AND volume ->> 'kind' = ANY ($2) OFFSET 0)`;

/** A subquery, for a row called `plan`. */
export const STORAGE = `coalesce((
  SELECT destinations FROM stillpoint.plan_storage
  WHERE namespace = plan.namespace AND name = plan.name), '[]')`;

export type SurveyedPlan = {
  readonly namespace: string;
  readonly name: string;
  readonly destinations: readonly DestinationUse[];
};

/** The disk use of each plan, and whose turn it is to measure which. */
export class PlanStorage {
  constructor(private readonly database: Database) {}

  /** Makes the plans due whose snapshots have changed. True if there is more of the log to read. */
  noteChanges(): Promise<boolean> {
    // Positions rise in commit order, and an update that loses a race moves nothing.
    return this.database.value(
      `WITH stretch AS (
         SELECT position AS after, least(head, position + ${POSITIONS_PER_STEP}) AS up_to, head
         FROM stillpoint.storage_survey, (SELECT max(position) AS head FROM stillpoint.events) log
         WHERE head > position),
       moved AS (
         UPDATE stillpoint.storage_survey SET position = up_to FROM stretch WHERE position = after
         RETURNING after, up_to, head),
       marked AS (
         INSERT INTO stillpoint.plan_storage AS known (namespace, name)
         SELECT DISTINCT namespace, name FROM stillpoint.events e
         WHERE position > (SELECT after FROM moved) AND position <= (SELECT up_to FROM moved)
           AND type = ANY ($1) AND (${WAS_MEASURED} OR ${HAS_FILES})
         ON CONFLICT (namespace, name) DO UPDATE SET due_at = least(known.due_at, now()))
       SELECT EXISTS (SELECT FROM moved WHERE up_to < head) AS value`,
      [CHANGES, FILE_KINDS],
    );
  }

  /** The plan that has been due for longest. Null if there is none, or someone is measuring. */
  async claim(holder: string, leaseMs: number): Promise<SurveyedPlan | null> {
    const [plan] = await this.database.query<SurveyedPlan>(
      `WITH due AS (SELECT namespace, name FROM stillpoint.plan_storage WHERE ${DUE} ORDER BY due_at LIMIT 1),
       lease AS (
         UPDATE stillpoint.storage_survey SET holder = $1, lease_until = now() + $2::interval
         WHERE (holder IS NULL OR ${passed('lease_until')}) AND EXISTS (SELECT FROM due) RETURNING 1),
       claimed AS (
         UPDATE stillpoint.plan_storage SET due_at = now() + interval '${ABANDONED}'
         WHERE (namespace, name) IN (SELECT namespace, name FROM due, lease)
         RETURNING namespace, name, destinations)
       SELECT * FROM claimed`,
      [holder, `${leaseMs} ms`],
    );
    return plan ?? null;
  }

  async renew(holder: string, leaseMs: number): Promise<void> {
    await this.database.query(
      'UPDATE stillpoint.storage_survey SET lease_until = now() + $2::interval WHERE holder = $1',
      [holder, `${leaseMs} ms`],
    );
  }

  async release(holder: string): Promise<void> {
    await this.database.query(
      'UPDATE stillpoint.storage_survey SET holder = NULL WHERE holder = $1',
      [holder],
    );
  }

  /** Where the snapshots of this name, and of the plan's former names, have files. */
  destinationsOf({ namespace, name }: SurveyedPlan): Promise<Destination[]> {
    // A volume's location is <to>/<snapshot>/<volume>.
    return this.database.query(
      `SELECT volume ->> 'site' AS site,
         coalesce(nullif(regexp_replace(volume ->> 'location', '/[^/]+/[^/]+$', ''), ''), '/') AS "to",
         json_agg(DISTINCT id) AS snapshots
       FROM stillpoint.streams, json_array_elements(resource -> 'volumes') volume
       WHERE kind = 'snapshot' AND namespace = $1 AND expirable_since IS NULL
         AND name = ANY ($2::text || ARRAY(
           SELECT json_array_elements_text(resource #> '{spec,formerly}') FROM stillpoint.streams
           WHERE kind = 'snapshot_plan' AND holds_name AND namespace = $1 AND name = $2))
         AND volume ->> 'kind' = ANY ($3) AND volume ->> 'location' IS NOT NULL
       GROUP BY 1, 2 ORDER BY 1, 2`,
      [namespace, name, FILE_KINDS],
    );
  }

  /** A plan that changed meanwhile stays due, though not before it has rested. */
  async save(
    { namespace, name, destinations }: SurveyedPlan,
    { againMs, restMs }: { readonly againMs: number; readonly restMs: number },
  ): Promise<void> {
    await this.database.query(
      `UPDATE stillpoint.plan_storage SET destinations = $3, rests_until = now() + $5::interval,
         due_at = CASE WHEN due_at <= now() THEN due_at ELSE now() + $4::interval END
       WHERE namespace = $1 AND name = $2`,
      [namespace, name, JSON.stringify(destinations), `${againMs / 1000} s`, `${restMs / 1000} s`],
    );
    if (destinations.length > 0) return;
    await this.database.query(
      'DELETE FROM stillpoint.plan_storage WHERE namespace = $1 AND name = $2 AND due_at > now()',
      [namespace, name],
    );
  }
}
