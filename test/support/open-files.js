import { readdirSync, readlinkSync } from 'node:fs';

/** False for a process, or a file of it, that has gone meanwhile. */
const unlessGone = (probe) => {
  try {
    return probe();
  } catch {
    return false;
  }
};

export function hasOpenBelow(pid, folder) {
  const isBelow = (fd) =>
    unlessGone(() => readlinkSync(`/proc/${pid}/fd/${fd}`).startsWith(folder));
  return unlessGone(() => readdirSync(`/proc/${pid}/fd`).some(isBelow));
}
