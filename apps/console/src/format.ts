import type { Paused } from '@app/domain/snapshot/row.js';
import type { RunKind } from '@app/domain/workflow.js';

export const KIND_NAMES: Record<RunKind, string> = {
  snapshot: 'Snapshot',
  restore: 'Restore',
  replication: 'Replication',
  import: 'Import',
  maintenance: 'Maintenance',
  execution_hook: 'Execution hook',
  pod: 'Pod',
  job: 'Job',
};

const LONG_UNITS = [
  ['d', 86_400, 'h', 3600],
  ['h', 3600, 'min', 60],
  ['min', 60, 's', 1],
] as const;

const threeDigits = (value: number): number => Number(value.toPrecision(3));

export function duration(ms: number): string {
  if (ms < 999.5) return `${ms < 1 ? Number(ms.toFixed(2)) : threeDigits(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  for (const [unit, size, lesser, lesserSize] of LONG_UNITS) {
    if (seconds < size) continue;
    const rest = Math.floor((seconds % size) / lesserSize);
    return `${Math.floor(seconds / size)} ${unit}${rest > 0 ? ` ${rest} ${lesser}` : ''}`;
  }
  return `${threeDigits(ms / 1000)} s`;
}

export const pause = ({ ms, atMost }: Paused): string => `${atMost ? 'up to ' : ''}${duration(ms)}`;

export function relative(atMs: number, nowMs: number): string {
  const seconds = Math.floor(Math.abs(atMs - nowMs) / 1000);
  if (seconds < 2) return 'just now';
  const [unit, size] = LONG_UNITS.find(([, least]) => seconds >= least) ?? ['s', 1];
  const span = `${Math.floor(seconds / size)} ${unit}`;
  return atMs < nowMs ? `${span} ago` : `in ${span}`;
}

export function bytes(size: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), units.length - 1);
  const value = size / 1024 ** power;
  return `${value >= 100 ? Math.round(value) : threeDigits(value)} ${units[power] ?? ''}`;
}

export const count = (amount: number): string => amount.toLocaleString('en');

export const plural = (amount: number, noun: string, isMore = false): string =>
  `${count(amount)}${isMore ? '+' : ''} ${noun}${amount === 1 ? '' : 's'}`;

/** `AttemptStarted` becomes "Attempt started". */
export const sentence = (name: string): string =>
  name.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

/** An id begins with its time, so this much tells apart all but runs of the same millisecond. */
export const shortId = (id: string): string => id.slice(0, 13);

export const qualified = (namespace: string | undefined, name: string): string =>
  !namespace || namespace === 'default' ? name : `${namespace}/${name}`;

const COLOURS = /\p{Cc}\[[\d;]*m/gu;
const INVISIBLE = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu;

/** A program's output without its colours, and with what could hide or reorder text spelled out. */
export function legible(text: string): string {
  const spell = (char: string): string => `\\u{${char.charCodeAt(0).toString(16)}}`;
  return text.replace(COLOURS, '').replace(/\r\n?/g, '\n').replace(INVISIBLE, spell);
}
