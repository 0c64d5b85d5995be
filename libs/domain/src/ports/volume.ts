import type { FilePage, FileQuery } from '../files/listing.js';
import type { JsonObject } from '../json.js';
import type { Outcome } from '../outcome.js';
import type { Marks } from '../snapshot/marks.js';
import type { Seal } from '../snapshot/sealed.js';
import type { HoldSpec } from '../specs/hold.js';
import type { Target } from '../specs/target.js';
import type { VolumeMethod, VolumeSpec } from '../specs/volume.js';
import type { Artifact } from './artifact.js';
import type { Call, HookResult } from './call.js';
import type { Owed } from './hold.js';

export type VolumeRef<Method extends VolumeMethod = VolumeMethod> = {
  readonly runId: string;
  readonly namespace: string;
  readonly plan: string;
  /** Chosen and committed before anything is written. Lower-case letters, digits and `-`. */
  readonly cutId: string;
  readonly spec: VolumeSpec<Method>;
  /** The cut's structured result, once known. */
  readonly output: JsonObject | null;
};

export type HeldTarget = { readonly spec: HoldSpec; readonly target: Target };

export type Cut<Method extends VolumeMethod = VolumeMethod> = {
  readonly ref: VolumeRef<Method>;
  readonly artifact: Artifact;
};

/** What a look at the storage showed of one finished cut. */
export type Sighting =
  /** `Unchecked`: the provider has no way to look, so its word at the cut stands. */
  | { readonly state: 'Present' | 'Unchecked' }
  /** `Missing` needs proof that this is the place that received it. Without that, it is `Unknown`. */
  | { readonly state: 'Missing' | 'Damaged' | 'Unknown'; readonly error: string };

export type RestoreTarget =
  | { readonly path: string; readonly site: string | null }
  | { readonly pvc: { readonly name: string } };

export type Restored = { readonly location: string; readonly warnings: readonly string[] };

/** `damage` is what the restore found wrong with the cut, whether or not it went on. */
export type RestoreOutcome = Outcome<Restored> & { readonly damage?: string };

/** Another volume of the same restore on the same site: its target, and the key of its call. */
export type OtherTarget = { readonly volume: string; readonly path: string; readonly key: string };

export type RestoreOptions = {
  readonly others?: readonly OtherTarget[];
  /** Leaves out what is damaged. */
  readonly force?: boolean;
  /** Only the paths that these patterns match. A reader that cannot choose must refuse. */
  readonly include?: readonly string[] | undefined;
  /** In place: the live path that each volume's target will be moved to. Links and settings are made for that. */
  readonly becomes?: Readonly<Record<string, string>> | undefined;
};

/** `isLanding`: it was too late, and a repeat of the restore must put the last files in place. */
export type Abandoned = { readonly isLanding: boolean; readonly warnings: readonly string[] };

export interface Cutter {
  /**
   * Resolves as soon as the content is fixed. Never rejects. A failure `isFinal` if another attempt
   * would only pause the application for the same result. `surveyed` are the holds with the volumes
   * that they turned out to protect, given if a guard at this volume's site has looked.
   */
  cut(
    call: Call,
    surveyed?: readonly HoldSpec[],
  ): Promise<HookResult & { readonly isFinal?: boolean }>;
  close(): void;
}

/**
 * A volume provider. All but `prepare` and `cut` may be repeated after a crash, by another worker.
 * A method may throw in place of returning a failure: see `failureOf`.
 */
export interface Volume<Method extends VolumeMethod = VolumeMethod> {
  /** With the application running: refuses what cannot work, connects and pre-copies. */
  prepare(
    ref: VolumeRef<Method>,
    held: readonly HeldTarget[],
    call: Call,
  ): Promise<Outcome<Cutter>>;
  /** Makes a good cut durable and complete. It is asked again while it answers `pending`. */
  finish(
    ref: VolumeRef<Method>,
    owed: readonly Owed[],
    call: Call,
  ): Promise<Outcome<Artifact | 'pending'>>;
  /** Writes `stillpoint.json` beside the data, unless it is there. `cuts` are all of the snapshot's. */
  seal?(
    ref: VolumeRef<Method>,
    cuts: readonly Cut[],
    about: JsonObject,
    call: Call,
  ): Promise<Outcome>;
  /** Writes the marks beside `stillpoint.json`. */
  mark?(ref: VolumeRef<Method>, marks: Marks, call: Call): Promise<Outcome>;
  /** Reads the run's `stillpoint.json`, whichever cuts it names. Null if there is none. */
  findSealed?(ref: VolumeRef<Method>, call: Call): Promise<Outcome<Seal | null>>;
  /**
   * Removes whatever the id names, finished or not, and succeeds if there is nothing.
   * `wasAsked` is false if only `prepare` can have run. For a `finished` cut, finding nothing is a
   * success only in the place that received it. With `unlessSealed`, a kind that keeps files fails
   * if its `stillpoint.json` names the cut.
   */
  discard(
    ref: VolumeRef<Method>,
    wasAsked: boolean,
    call: Call,
    finished?: Artifact,
    terms?: { readonly unlessSealed: boolean },
  ): Promise<Outcome>;
  /** Looks for cuts of one kind on one site, and answers in their order. Reads no file's content. */
  inspect?(cuts: readonly Cut<Method>[], call: Call): Promise<Outcome<readonly Sighting[]>>;
  /** Compares the data with its checksums. */
  verify?(ref: VolumeRef<Method>, artifact: Artifact, call: Call): Promise<Outcome>;
  /** Reads a page of the cut's checksum list, and none of its files. */
  list?(
    ref: VolumeRef<Method>,
    artifact: Artifact,
    query: FileQuery,
    call: Call,
  ): Promise<Outcome<FilePage>>;
  /** Never overwrites, except what an earlier call with the same key left. */
  restore(
    ref: VolumeRef<Method>,
    artifact: Artifact,
    to: RestoreTarget,
    call: Call,
    options?: RestoreOptions,
  ): Promise<RestoreOutcome>;
  /** Stops the restore with the call's key, from whichever copy, and removes what it was building. */
  abandonRestore?(
    ref: VolumeRef<Method>,
    to: RestoreTarget,
    call: Call,
  ): Promise<Outcome<Abandoned>>;
  /** Restores to a place of its own choosing, named by the cut's id. Gives the location. */
  restoreScratch(ref: VolumeRef<Method>, artifact: Artifact, call: Call): Promise<Outcome<string>>;
  dropScratch(ref: VolumeRef<Method>, call: Call): Promise<Outcome>;
}

/** The verbs that only read a finished cut, and so can be done on any copy of it. */
export type CutReader = Pick<
  Required<Volume>,
  'verify' | 'list' | 'restore' | 'restoreScratch' | 'dropScratch'
>;
