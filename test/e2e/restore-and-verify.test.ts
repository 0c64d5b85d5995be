import { describeTree, flipByte, namesUnder } from '@app/files/testing/workbench.js';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { hasOpenBelow } from '../support/open-files.js';
import { isRunning } from '../support/pods.js';
import { runCli, startStack } from '../support/stack.js';
import { until } from '../support/until.js';

let stack;
beforeAll(async () => void (stack = await startStack()));
afterAll(() => stack?.stop());

const sh = (script, ...args) => ({ command: ['sh', '-euc', script, 'sh', ...args] });
const linesOf = (path) => fs.readFileSync(path, 'utf8').trimEnd().split('\n');
const stepOf = (snapshot, name) => snapshot.steps.find((step) => step.name === name);

/** Defines a plan that copies one small directory. `extra` is given a folder for its own files. */
async function copyPlan(name, extra = () => ({})) {
  const home = stack.dir(name);
  const source = dirname(stack.file(`${name}/source/ledger`, 'balanced'));
  const to = join(home, 'to');
  const volumes = [{ name: 'data', copy: { path: source, to } }];
  await stack.applyPlan(name, { volumes, ...extra(home) });
  return { home, source, to, take: () => stack.snapshot(name) };
}

const startRestore = (snapshot, path) =>
  stack.post('/v1/restores', { snapshot: snapshot.id, to: { data: { path } } });
const restored = ({ id }) => stack.get(`/v1/restores/${id}?wait=60s`);
const restore = async (snapshot, path) => restored(await startRestore(snapshot, path));

async function verify({ id }) {
  await stack.post(`/v1/snapshots/${id}/verify`);
  return until('the verification', async () => {
    const snapshot = await stack.get(`/v1/snapshots/${id}`);
    return snapshot.verification && snapshot.verification.state !== 'Running' && snapshot;
  });
}

async function copyOf({ id }) {
  const { usable, copies } = await stack.get(`/v1/snapshots/${id}`);
  return [usable, copies?.[0].state];
}

const deleted = ({ id }) =>
  until('the deletion', async () => (await stack.get(`/v1/snapshots/${id}`)).phase === 'Deleted');

/** Begins a verification whose hook goes on until `letEnd`. Each start of the hook notes its pid. */
async function heldVerification(name) {
  const script = 'echo $$ >> "$1/starts"; while [ -e "$1/wait" ]; do sleep 0.05; done; echo sound';
  const plan = await copyPlan(name, (folder) => ({ verify: { exec: sh(script, folder) } }));
  const snapshot = await plan.take();
  fs.writeFileSync(join(plan.home, 'wait'), '');
  await stack.post(`/v1/snapshots/${snapshot.id}/verify`);
  const pids = () => linesOf(join(plan.home, 'starts'));
  return {
    ...plan,
    snapshot,
    hookStarts: (count) => until('the hook', () => pids().length === count && pids()),
    letEnd() {
      fs.rmSync(join(plan.home, 'wait'));
      return stack.settled(snapshot.id);
    },
  };
}

describe('restoring', () => {
  it.concurrent('gives back the data as it was, and never overwrites', async () => {
    const { home, source, to, take } = await copyPlan('restore');
    const expected = describeTree(source);
    const snapshot = await take();
    expect(snapshot.volumes[0]).toMatchObject({
      location: join(to, snapshot.id, 'data'),
      bytes: 8,
    });
    fs.writeFileSync(join(source, 'ledger'), 'later');

    const path = join(home, 'restored');
    expect(await restore(snapshot, path)).toMatchObject({
      phase: 'Succeeded',
      volumes: [{ name: 'data', state: 'Succeeded', location: path }],
    });
    expect(describeTree(path)).toEqual(expected);

    for (const taken of [path, source]) {
      const again = await restore(snapshot, taken);
      expect([again.phase, again.message]).toEqual([
        'Failed',
        expect.stringContaining('never overwrites'),
      ]);
    }
    expect(fs.readFileSync(join(source, 'ledger'), 'utf8')).toBe('later');

    await stack.delete(`/v1/snapshots/${snapshot.id}`);
    await deleted(snapshot);
    expect(fs.readdirSync(to)).toEqual([]);
    await expect(startRestore(snapshot, join(home, 'late'))).rejects.toThrow('is not usable');
  });

  it.concurrent('warns of a target inside the live directory', async () => {
    const { home, source, take } = await copyPlan('inside');
    const { id } = await take();
    const inside = await stack.cli(['restore', id, '--to', source]);
    expect(inside.code).toBe(0);
    expect(inside.stdout).toMatch(/the\s+live\s+directory[^]*--in-place/);
    expect((await restore({ id }, join(home, 'source-beside'))).warnings).toEqual([]);
  });

  it.concurrent('gives what is intact of a damaged snapshot, but only by force', async () => {
    const { home, to, take } = await copyPlan('forced');
    stack.file('forced/source/intact', 'whole');
    const snapshot = await take();
    flipByte(join(snapshot.volumes[0].location, 'ledger'));
    expect((await restore(snapshot, join(home, 'first'))).message).toContain('--force');
    expect(await copyOf(snapshot)).toEqual([false, 'Damaged']);

    for (const [name, what] of [
      ['served', [snapshot.id]],
      ['alone', ['--from', join(to, snapshot.id)]],
    ]) {
      const command = ['restore', ...what, '--to', join(home, name)];
      const refused = await stack.cli(command);
      expect([refused.code > 0, refused.stderr]).toEqual([
        true,
        expect.stringContaining('--force'),
      ]);
      const forced = await stack.cli([...command, '--force']);
      expect([forced.code, forced.stdout]).toEqual([
        0,
        expect.stringMatching(/Left\s+out[^]*ledger/),
      ]);
      expect(namesUnder(join(home, name))).toEqual(['data', 'data/intact']);
    }
  });

  it.concurrent(
    'tells the snapshot what it finds, and not what is wrong with the target',
    async () => {
      const { home, source, to, take } = await copyPlan('told');
      const [gone, rotten] = [await take(), await take()];
      expect((await restore(gone, source)).phase).toBe('Failed');
      expect(await copyOf(gone)).toEqual([true, 'Present']);

      fs.rmSync(join(to, gone.id), { recursive: true });
      expect((await restore(gone, join(home, 'gone'))).phase).toBe('Failed');
      expect(await copyOf(gone)).toEqual([false, 'Missing']);

      flipByte(join(rotten.volumes[0].location, 'ledger'));
      const forced = {
        snapshot: rotten.id,
        to: { data: { path: join(home, 'rest') } },
        force: true,
      };
      expect((await restored(await stack.post('/v1/restores', forced))).phase).toBe('Succeeded');
      expect(await copyOf(rotten)).toEqual([false, 'Damaged']);
    },
  );

  it.concurrent('never leaves a Postgres linked to the live tablespace', async () => {
    const at = (path) => join(stack.dir('linked'), path);
    stack.file('linked/archive/table', 'rows');
    fs.mkdirSync(at('data/pg_tblspc'), { recursive: true });
    fs.symlinkSync('../../archive', at('data/pg_tblspc/16384'));
    const volumes = ['data', 'archive'].map((name) => ({
      name,
      copy: { path: at(name), to: at('to') },
    }));
    await stack.applyPlan('linked', { volumes });
    const { id } = await stack.snapshot('linked');
    const restoreTo = async (data, archive) => {
      const to = { data: { path: at(data) }, archive: { path: at(archive) } };
      return restored(await stack.post('/v1/restores', { snapshot: id, to }));
    };

    for (const archive of ['archive2', 'archive']) {
      expect((await restoreTo('data2', archive)).volumes[1].error).toContain('side by side');
    }
    expect(fs.existsSync(at('data2'))).toBe(false);
    expect((await restoreTo('new/data', 'new/archive')).phase).toBe('Succeeded');
    const alone = await stack.cli(['restore', id, '--volume', 'data', '--to', at('alone')]);
    expect(alone.stdout).toMatch(/not\s+part\s+of\s+this\s+restore[^]*pg_tblspc\/16384/);
    for (const name of ['data', 'archive']) fs.rmSync(at(name), { recursive: true });
    expect((await restoreTo('data', 'archive')).phase).toBe('Succeeded');
  });

  it.concurrent('needs no server, for any number of volumes', async () => {
    const [first, second] = ['a', 'b'].map((name) =>
      dirname(stack.file(`alone/${name}/file`, name)),
    );
    const home = stack.dir('alone');
    await stack.applyPlan('alone', {
      volumes: [
        { name: 'a', copy: { path: first, to: join(home, 'to') } },
        { name: 'b', copy: { path: second, to: join(home, 'to/') } },
        { name: 'far', copy: { path: second, to: join(home, 'other') } },
      ],
    });
    const { id } = await stack.snapshot('alone');
    const from = join(home, 'carried-away');
    fs.renameSync(join(home, 'to', id), from);
    const cli = (...args) => runCli(args, { env: { STILLPOINT_URL: 'http://127.0.0.1:1' } });

    expect(JSON.parse(fs.readFileSync(join(from, 'stillpoint.json'), 'utf8'))).toMatchObject({
      format: 1,
      id,
      snapshot: { plan: 'alone', consistency: 'none' },
      volumes: [{ checksums: { files: 1 } }, { checksums: { files: 1 } }, { checksums: null }],
    });
    expect((await cli('restore', '--from', from, '--to', join(home, 'out'))).code).toBe(0);
    expect(namesUnder(join(home, 'out'))).toEqual(['a', 'a/file', 'b', 'b/file']);
    expect((await cli('verify', '--from', from)).code).toBe(0);

    flipByte(join(from, 'b/file'));
    const { code, stdout, stderr } = await cli('verify', '--from', from);
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(join(from, 'b/file'))]);
  });
});

describe('verifying', () => {
  it.concurrent('fails on one flipped byte, naming the file', async () => {
    const snapshot = await (await copyPlan('flipped')).take();
    expect(await verify(snapshot)).toMatchObject({
      usable: true,
      verification: { state: 'Succeeded' },
    });

    const file = join(snapshot.volumes[0].location, 'ledger');
    flipByte(file);
    expect(await verify(snapshot)).toMatchObject({
      usable: false,
      verification: { state: 'Failed', error: expect.stringContaining(file) },
    });
  });

  it.concurrent(
    'gives the hook a new scratch restore for each try, as often as `every` says',
    async () => {
      const script = `
      cat "$STILLPOINT_VOLUME_DATA/ledger" >> "$1/seen"; echo >> "$1/seen"
      echo scribbled > "$STILLPOINT_VOLUME_DATA/ledger"
      [ "$(wc -l < "$1/seen")" -gt 1 ]`;
      const { home, to, take } = await copyPlan('hooked', (folder) => ({
        verify: { exec: sh(script, folder), every: '1h' },
      }));

      const first = await take();
      expect(first).toMatchObject({ phase: 'Succeeded', verifiedAt: expect.any(String) });
      const second = await take();
      expect(second).toMatchObject({
        phase: 'Succeeded',
        verifiedAt: null,
        steps: [{ state: 'Skipped' }],
      });
      expect((await verify(second)).verification.state).toBe('Succeeded');

      expect(linesOf(join(home, 'seen'))).toEqual(['balanced', 'balanced', 'balanced']);
      expect(fs.readdirSync(to)).toEqual([first.id, second.id]);
    },
  );

  it.concurrent('lets a restore pass a verification, and holds a deletion back', async () => {
    const { home, source, snapshot, hookStarts, letEnd } = await heldVerification('overtaken');
    await hookStarts(2);

    const path = join(home, 'restored');
    expect(await restore(snapshot, path)).toMatchObject({ phase: 'Succeeded' });
    expect(describeTree(path)).toEqual(describeTree(source));
    await expect(stack.delete(`/v1/snapshots/${snapshot.id}`)).rejects.toThrow('being verified');
    const { active } = await stack.get('/v1/overview');
    expect(active.filter(({ id, name }) => [id, name].includes(snapshot.id))).toMatchObject([
      { kind: 'snapshot' },
    ]);

    const { verification } = await letEnd();
    expect(verification.state).toBe('Succeeded');
    expect(await stack.get(`/v1/runs/${snapshot.id}/output/${verification.logId}`)).toBe('sound\n');
  });

  it.concurrent('keeps the data of a snapshot that its hook rejects, as not usable', async () => {
    const { take } = await copyPlan('rejected', () => ({
      verify: { exec: sh('exit 3'), retries: 0 },
    }));
    const snapshot = await take();
    expect(snapshot).toMatchObject({ phase: 'Failed', reason: 'VerifyFailed', usable: false });
    expect(namesUnder(snapshot.volumes[0].location)).toEqual(['ledger']);
  });
});

describe('after hooks', () => {
  it.concurrent('see the sealed snapshot, and are retried under one key', async () => {
    const script = `
      test -f "$STILLPOINT_SNAPSHOT_DIR/stillpoint.json"
      echo "$STILLPOINT_IDEMPOTENCY_KEY $STILLPOINT_VOLUME_DATA" >> "$1/calls"
      [ "$(wc -l < "$1/calls")" -gt 1 ]`;
    const { home, take } = await copyPlan('after', (folder) => ({
      after: [
        { name: 'optional', exec: sh('exit 1'), retries: 0, onError: 'warn' },
        { name: 'offsite', exec: sh(script, folder) },
      ],
    }));
    const snapshot = await take();

    expect(snapshot).toMatchObject({
      phase: 'Succeeded',
      warnings: [expect.stringContaining('optional')],
    });
    expect(stepOf(snapshot, 'offsite')).toMatchObject({ state: 'Succeeded', tries: 2 });
    const [first, second] = linesOf(join(home, 'calls'));
    expect([first, first.split(' ')[1]]).toEqual([second, snapshot.volumes[0].location]);
  });

  it.concurrent('fail the run, and leave the snapshot usable', async () => {
    const { home, take } = await copyPlan('after-fails', () => ({
      after: [{ name: 'offsite', exec: sh('exit 7'), retries: 0 }],
    }));
    const snapshot = await take();
    expect(snapshot).toMatchObject({ phase: 'Failed', usable: true, steps: [{ exitCode: 7 }] });
    expect((await restore(snapshot, join(home, 'restored'))).phase).toBe('Succeeded');
  });
});

describe('when processes die', () => {
  const childrenOf = ({ pid }) =>
    fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];

  it.each([
    ['the worker is killed', () => stack.worker.kill()],
    ['the agent is killed', () => stack.agent.kill()],
    ['the run is cancelled', (id) => stack.post(`/v1/snapshots/${id}/cancel`)],
  ])('the copier stops if %s, and its files go', async (what, strike) => {
    const plan = what.replaceAll(' ', '-');
    const { source, to } = await copyPlan(plan);
    // It takes no space, and many minutes to read.
    fs.truncateSync(join(source, 'ledger'), 4e12);
    const { id } = await stack.post('/v1/snapshots', { plan });
    await until('the pre-copy', () => namesUnder(to).some((name) => name.endsWith('ledger')));
    const copier = await until('the copier', () =>
      childrenOf(stack.agent).find((pid) => hasOpenBelow(pid, source)),
    );

    fs.rmSync(join(source, 'ledger'));
    await strike(id);
    await until('the copier to end', () => !hasOpenBelow(copier, source));
    await Promise.all([stack.worker, stack.agent].map((role) => role.running || role.start()));

    const { phase } = await stack.settled(id);
    expect(phase).toBe(what.includes('cancelled') ? 'Cancelled' : 'Succeeded');
    const expected = phase === 'Succeeded' ? id : '';
    await until('its files to go', () => fs.readdirSync(to).join() === expected);
  });

  it('a verification outlasts its worker, and ends the hook that was left running', async () => {
    const { hookStarts, letEnd } = await heldVerification('taken-over');
    const [, orphan] = await hookStarts(2);
    await stack.worker.kill();
    await stack.worker.start();
    await hookStarts(3);
    expect(isRunning(Number(orphan))).toBe(false);
    expect((await letEnd()).verification.state).toBe('Succeeded');
  });

  it('a restore outlasts its agent and worker, and deletion waits for it', async () => {
    const { home, source, to, take } = await copyPlan('outlasts');
    const snapshot = await take();
    await stack.agent.kill();
    const run = await startRestore(snapshot, join(home, 'restored'));
    await until(
      'a first try',
      async () => (await stack.get(`/v1/restores/${run.id}`)).volumes[0].error,
    );
    await stack.delete(`/v1/snapshots/${snapshot.id}`);
    await stack.worker.kill();
    await Promise.all([stack.agent.start(), stack.worker.start()]);

    expect((await restored(run)).phase).toBe('Succeeded');
    expect(describeTree(join(home, 'restored'))).toEqual(describeTree(source));
    await deleted(snapshot);
    expect(fs.readdirSync(to)).toEqual([]);
  });
});
