import { lstatSync, readFileSync } from 'node:fs';
import { ifPresent } from '../fs/faults.js';
import { readHeader } from './inventory.js';
import type { Layout } from './layout.js';

/** Throws if it cannot tell, where `existsSync` would say no. */
export const isThere = (path: string): boolean => ifPresent(() => lstatSync(path)) !== null;

export const isSealed = ({ manifest }: Layout, cutId: string): boolean =>
  ifPresent(() => readFileSync(manifest, 'utf8'))?.includes(`"cutId": "${cutId}"`) ?? false;

/**
 * Whose a cut's final path is. Every attempt of a run has the same one, so only the id written
 * beside it counts.
 */
export type Claim =
  /** `manifest` is for a cut whose inventory is lost or illegible. */
  | 'inventory'
  | 'manifest'
  | 'another cut'
  /** There is a `stillpoint.json`, but it does not name the cut. */
  | 'unclear'
  | 'nobody';

export function claimOn(layout: Layout, cutId: string): Claim {
  const header = readHeader(layout.inventory);
  if (header !== null) return header.cutId === cutId ? 'inventory' : 'another cut';
  if (isSealed(layout, cutId)) return 'manifest';
  return isThere(layout.manifest) ? 'unclear' : 'nobody';
}
