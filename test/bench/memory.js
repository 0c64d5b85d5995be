import * as fs from 'node:fs';

function familyOf(pid) {
  try {
    const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g);
    const status = fs.readFileSync(`/proc/${pid}/status`, 'utf8');
    const megabytes = (name) => RegExp(`${name}:\\s*(\\d+)`).exec(status)[1] * 1.024e-3;
    const one = { own: megabytes('RssAnon') + megabytes('RssShmem'), mapped: megabytes('RssFile') };
    return [one, ...(children ?? []).flatMap(familyOf)];
  } catch {
    return [];
  }
}

/** What a process and its descendants have now. They all map Node, which `megabytes` counts once. */
function familyMemory(pid) {
  const family = familyOf(pid);
  const sum = (name) => family.reduce((total, one) => total + one[name], 0);
  return {
    processes: family.length,
    megabytes: sum('own') + Math.max(0, ...family.map(({ mapped }) => mapped)),
    summedMegabytes: sum('own') + sum('mapped'),
  };
}

export const highest = (samples) =>
  Object.fromEntries(
    Object.keys(samples[0]).map((name) => [
      name,
      Math.round(Math.max(...samples.map((sample) => sample[name]))),
    ]),
  );

/** Gives the work's result, and the peak of each figure meanwhile. */
export async function withPeak(pid, work) {
  let peak = familyMemory(pid);
  const sample = () => (peak = highest([peak, familyMemory(pid)]));
  const sampler = setInterval(sample, 100);
  const result = await work().finally(() => clearInterval(sampler));
  return [result, sample()];
}

export const peakText = ({ megabytes, summedMegabytes, processes }) =>
  `${megabytes} MB (${summedMegabytes} MB as the sum of RSS, of up to ${processes} processes)`;
