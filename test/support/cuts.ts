// Finished cuts on a real agent, taken through the worker's adapters.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createVolumes } from '@app/volumes/volumes.js';
import { v7 as sortableId } from 'uuid';
import { callOf, valueOf } from './agent.js';

/** A `copy` volume of a folder with one file. `method` replaces fields of its method. */
export function volumeOn(agent, method = {}) {
  const home = agent.dir();
  const path = agent.dir();
  writeFileSync(join(path, 'file'), 'content');
  const full = {
    kind: 'copy',
    path,
    to: join(home, 'to'),
    exclude: [],
    changes: 'auto',
    ...method,
  };
  const limits = { timeoutMs: 60_000, readyTimeoutMs: 60_000 };
  const spec = { name: 'data', site: 'local', method: full, ...limits };
  const volumes = createVolumes(agent.ports);
  const inspect = async (...cuts) => valueOf(await volumes.inspect(cuts, callOf()));
  return {
    ...{ home, source: full.path, to: full.to, inspect },
    states: async (...cuts) => (await inspect(...cuts)).map(({ state }) => state),
    remove: ({ ref, artifact }, terms) => volumes.discard(ref, true, callOf(), artifact, terms),
    async take() {
      const ids = { runId: sortableId(), cutId: randomUUID() };
      const ref = { ...ids, namespace: 'default', plan: 'plan', spec, output: null };
      const cutter = valueOf(await volumes.prepare(ref, [], callOf()));
      valueOf(await cutter.cut(callOf()));
      cutter.close();
      const artifact = valueOf(await volumes.finish(ref, [], callOf()));
      valueOf(await volumes.seal(ref, [{ ref, artifact }], {}, callOf()));
      return { ref, artifact, tree: artifact.location, directory: join(full.to, ids.runId) };
    },
  };
}

export const erase = { recursive: true, force: true };
export const DONE = { is: 'ok', value: null };
export const unproven = (cause) => ({
  is: 'failed',
  reason: expect.stringMatching(new RegExp(`may lie elsewhere: .*${cause}.*delete --forget`)),
});
