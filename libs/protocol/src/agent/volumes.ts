import { FILE_KINDS } from '@app/domain/specs/volume-kinds.js';
import { z } from 'zod';
import { fileQuery } from '../files.js';
import { jsonObjectSchema, millisecondsSchema } from './shapes.js';

/** Ids and names become parts of paths. */
const name = z.string().regex(/^[A-Za-z0-9][\w.-]{0,252}$/);
const path = z.string();
const count = z.number().int().min(0);
const kind = z.enum(FILE_KINDS);

export const place = z.object({ to: path, runId: name, cutId: name, volume: name });

const copyOptions = z.object({
  exclude: z.array(z.string()).readonly(),
  changes: z.enum(['auto', 'bytes']),
  /** What it means if files change in the window: a hold has failed, nothing, or a writer may be unheld. */
  writers: z.enum(['paused', 'harmless', 'unheld']),
  walIsOwed: z.boolean(),
});

/** Answers `prepared`, waits for `cut`, and answers `cut`. Without `copy`, the filesystem cuts it. */
export const cutRequest = z.object({
  place,
  source: path,
  /** Paths that a hold will freeze. */
  frozen: z.array(path),
  copy: copyOptions.nullable(),
});

/** In place of the word `cut`, if the guards found that other holds protect the volume than assumed. */
export const revisedCut = copyOptions.pick({ writers: true });

const owedFiles = z.object({ directory: path, onto: path, remove: z.array(path).readonly() });

export const finishRequest = z.object({ kind, place, owed: z.array(owedFiles) });

const inventorySummary = z.object({ files: count, bytes: count, sha256: z.string() });

/** Who received a cut, and in which directory. Both are opaque ids. */
const destination = z.object({ agent: z.string(), directory: z.string() });

export const finished = z.object({
  inventory: inventorySummary,
  warnings: z.array(z.string()),
  /** The directories of owed files that went into this volume. */
  laid: z.array(path),
  /** An agent of the first release gives neither of these. */
  destination: destination.optional(),
  contents: z.object({ files: count, mounts: z.array(path), storedBytes: count }).optional(),
});

/** A volume as `stillpoint.json` lists it. */
export const listedVolume = z.object({
  name,
  kind: z.string(),
  site: z.string(),
  cutId: z.string(),
  location: z.string(),
  bytes: count.nullable(),
  /** Null unless its data lies beside that file. */
  checksums: z.object({ file: z.string(), files: count, sha256: z.string() }).nullable(),
});

export const sealRequest = z.object({
  place,
  snapshot: jsonObjectSchema,
  volumes: z.array(listedVolume),
  laid: z.array(path),
});

/** Answers with the content of the run's `stillpoint.json`, or null. */
export const findSealedRequest = z.object({ place });

/** An agent of the first release ignores it. */
const unlessSealed = z.boolean().exactOptional();

/** Unless `wasAsked`, there can be nothing but a staging directory. */
export const discardRequest = z.object({ kind, place, wasAsked: z.boolean(), unlessSealed });

/** A finished cut, with the `destination` that finishing it gave. */
const storedCut = z.object({ place, destination: destination.nullable() });

/** Not a field of `discardRequest`, which an older agent would ignore and still answer. */
export const deleteRequest = storedCut.extend({ kind, unlessSealed });

/** So many fit in a message, with room to spare. */
export const MAX_INSPECTED_CUTS = 5000;
export const inspectRequest = z.object({ cuts: z.array(storedCut).max(MAX_INSPECTED_CUTS) });
export const sightings = z.array(
  z.union([
    z.object({ state: z.literal('Present') }),
    z.object({ state: z.enum(['Missing', 'Damaged', 'Unknown']), error: z.string() }),
  ]),
);

/** `snapshots` are the names of directories in `to`. The count is given up after `timeoutMs`. */
export const measureRequest = z.object({
  to: path,
  snapshots: z.array(name).readonly(),
  timeoutMs: millisecondsSchema,
});
/** Some filesystems claim more space than a safe integer holds. */
const space = z.number().min(0).nullable();
export const measured = z.object({ usedBytes: space, freeBytes: space, totalBytes: space });

/** `sha256` is that of the volume's inventory. */
export const verifyRequest = z.object({ place, sha256: z.string() });
export const problems = z.array(z.string());

/** Answers with a `filePage`. */
export const listRequest = verifyRequest.extend({ query: fileQuery });

export const targetRequest = z.object({ path });

export const scratchRequest = verifyRequest.extend({ key: z.string() });
export const restoreRequest = scratchRequest.extend({
  path,
  /** Where the same restore puts its other volumes on this host. */
  others: z.array(z.object({ path, key: z.string(), volume: name.optional() })),
  /** A released agent ignores it, and so refuses a damaged snapshot. */
  force: z.boolean().optional(),
  /** Sent to `volume.restorePart`, since a released agent would ignore it and restore all. */
  include: z.array(z.string()).readonly().optional(),
  /** Sent only to an agent that has reserved room for a swap. */
  becomes: z.record(name, path).optional(),
});
/** The answer to `force`. Any other restore is answered with its warnings alone. */
export const restoration = z.object({ warnings: problems, damage: z.string().nullable() });
export const dropScratchRequest = z.object({ place });

export const claimRequest = z.object({ path, key: z.string() });
export const claimScratchRequest = z.object({ cutId: name, key: z.string() });
export const claimedScratch = z.object({ path, token: z.string() });
export const releaseScratchRequest = z.object({ cutId: name });

export type CutPlace = z.infer<typeof place>;
export type CopyOptions = z.infer<typeof copyOptions>;
export type RevisedCut = z.infer<typeof revisedCut>;
export type CutRequest = z.infer<typeof cutRequest>;
export type OwedFiles = z.infer<typeof owedFiles>;
export type FinishRequest = z.infer<typeof finishRequest>;
export type Finished = z.infer<typeof finished>;
export type ListedVolume = z.infer<typeof listedVolume>;
export type Restoration = z.infer<typeof restoration>;
export type SealRequest = z.infer<typeof sealRequest>;
export type DiscardRequest = z.infer<typeof discardRequest>;
export type StoredCut = z.infer<typeof storedCut>;
export type DeleteRequest = z.infer<typeof deleteRequest>;
export type MeasureRequest = z.infer<typeof measureRequest>;
export type Measured = z.infer<typeof measured>;
