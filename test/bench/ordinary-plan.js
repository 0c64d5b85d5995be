// The ordinary plan: a guarded `exec` hold around the copy of one small file.
import { execFile } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { releaseFolder } from '../support/release.js';
import * as tree from '../support/stack.js';

/** The same steps, with no guard, no log and no recovery. */
const SCRIPT = `
  set -e
  bash -c "$1"; cp -a "$3" "$4"; bash -c "$2"
  sha256sum "$4"/* >"$4.sums"
  sync "$4"/* "$4" "$4.sums" "\${4%/*}"`;

export async function startContender(name, options) {
  const isRelease = name === 'release';
  const stacks = isRelease ? await import(join(releaseFolder(), 'test/support/stack.js')) : tree;
  return stacks.startStack(options);
}

/** The hooks keep the target's own record, from which its windows are read. */
export function ordinaryPlan(stack, name, more = {}) {
  const path = dirname(stack.file(`sources/${name}/ledger`, randomBytes(4096)));
  const [to, log] = [stack.dir(`backups/${name}`), join(stack.dir('hooks'), name)];
  const note = (verb) => `echo ${verb} "\${EPOCHREALTIME/[.,]/}" >>${log}`;
  const [quiesce, unquiesce] = [note('quiesce'), note('unquiesce')];
  const exec = { quiesce: ['bash', '-c', quiesce], unquiesce: ['bash', '-c', unquiesce] };
  const volumes = [{ name: 'data', copy: { path, to } }];
  return {
    manifest: {
      apiVersion: 'stillpoint.dev/v1',
      kind: 'SnapshotPlan',
      metadata: { name },
      spec: { holds: [{ name: 'app', exec }], volumes, ...more },
    },

    runScript: () =>
      promisify(execFile)('sh', [
        '-c',
        SCRIPT,
        'sh',
        quiesce,
        unquiesce,
        path,
        join(to, randomUUID()),
      ]),

    windowsMs() {
      const text = existsSync(log) ? readFileSync(log, 'utf8') : '';
      const pairs = text.matchAll(/^quiesce (\d+)\nunquiesce (\d+)$/gm);
      return [...pairs].map(([, from, until]) => (until - from) / 1000);
    },
  };
}
