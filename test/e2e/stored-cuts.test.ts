// What the storage says of finished cuts, and when a deletion counts.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { sh, startAgent } from '../support/agent.js';
import { DONE, erase, unproven, volumeOn } from '../support/cuts.js';

let agent, other;
beforeAll(async () => void ([agent, other] = await Promise.all([startAgent(), startAgent()])));
afterAll(() => Promise.all([agent?.stop(), other?.stop()]));

describe('a look at a copy', () => {
  it('finds one that was removed by hand missing, and present once it is back', async () => {
    const { take, states, home } = volumeOn(agent);
    const [first, second] = [await take(), await take()];
    fs.renameSync(first.directory, join(home, 'aside'));
    fs.rmSync(second.tree, erase);
    expect(await states(first, second)).toEqual(['Missing', 'Missing']);
    fs.renameSync(join(home, 'aside'), first.directory);
    expect(await states(first, second)).toEqual(['Present', 'Missing']);
  });

  it.each([
    ['a truncated file', 'data/file', (path) => fs.truncateSync(path, 1)],
    ['a lost file', 'data/file', fs.rmSync],
    ['lost checksums', 'data.checksums.jsonl', fs.rmSync],
    [
      'cut-off checksums',
      'data.checksums.jsonl',
      (path) => fs.truncateSync(path, fs.statSync(path).size - 9),
    ],
    ['no manifest', 'stillpoint.json', fs.rmSync],
  ])('finds one with %s damaged, and it can be deleted', async (_, name, harm) => {
    const { take, inspect, remove, to } = volumeOn(agent);
    const cut = await take();
    harm(join(cut.directory, name));
    expect(await inspect(cut)).toEqual([
      { state: 'Damaged', error: expect.stringContaining(name) },
    ]);
    expect(await remove(cut)).toEqual(DONE);
    expect(fs.readdirSync(to)).toEqual([]);
  });

  it('notices that a tenth of a large tree is gone', async () => {
    const { take, states, source } = volumeOn(agent);
    for (let folder = 0; folder < 10; folder++) {
      fs.mkdirSync(join(source, `${folder}`));
      for (let link = 0; link < 50; link++)
        fs.symlinkSync('x'.repeat(200), join(source, `${folder}/${link}`));
    }
    const cut = await take();
    expect(await states(cut)).toEqual(['Present']);
    fs.rmSync(join(cut.tree, '6'), erase);
    expect(await states(cut)).toEqual(['Damaged']);
  });

  it("asks the agent once for 1,000 cuts, and reads no file's content", async () => {
    const asked = [];
    const ask = (service, ...rest) => (asked.push(service), agent.site.ask(service, ...rest));
    const sites = { get: async () => ({ ...agent.site, ask }) };
    const { take, states } = volumeOn({ ...agent, ports: { ...agent.ports, sites } });
    const cut = await take();
    fs.writeFileSync(join(cut.tree, 'file'), 'CONTENT');
    asked.length = 0;
    expect(await states(...Array(1000).fill(cut))).toEqual(Array(1000).fill('Present'));
    expect(asked).toEqual(['volume.inspect']);
  });

  it('says what a new copy holds, and what it adds to the disk', async () => {
    const { take, source } = volumeOn(agent);
    fs.writeFileSync(join(source, 'large'), Buffer.alloc(1 << 20, 1));
    const [first, second] = [await take(), await take()];
    const parts = [first, second].flatMap(({ tree }) => [tree, `${tree}.checksums.jsonl`]);
    const [a, b, c, d] = String(execFileSync('du', ['-sB1', ...parts]))
      .match(/^\d+/gm)
      .map(Number);
    expect(first.artifact.contents).toMatchObject({ files: 2, storedBytes: a + b });
    expect(second.artifact.contents).toMatchObject({ files: 2, storedBytes: c + d });
    expect(c + d).toBeLessThan(1 << 20);
  });
});

describe('a deletion', () => {
  it.each([
    ['is moved', 'does not exist', () => undefined],
    ['is made anew', 'no longer the directory', (to) => fs.mkdirSync(to)],
    ['leads elsewhere', 'no longer the directory', (to) => fs.symlinkSync(agent.dir(), to)],
  ])('does not count while the destination %s', async (_, cause, replace) => {
    const { take, states, remove, to } = volumeOn(agent);
    const cut = await take();
    fs.renameSync(to, `${to}.old`);
    replace(to);
    expect(await remove(cut)).toEqual(unproven(cause));
    expect(await states(cut)).toEqual(['Unknown']);

    fs.rmSync(to, erase);
    fs.symlinkSync(`${to}.old`, to);
    expect(await remove(cut)).toEqual(DONE);
    expect(fs.readdirSync(`${to}.old`)).toEqual([]);
  });

  it('counts, also when repeated, for what was copied to a new disk, and only for that', async () => {
    const { take, states, remove, to } = volumeOn(agent);
    const [copied, left] = [await take(), await take()];
    fs.renameSync(to, `${to}.old`);
    fs.mkdirSync(to);
    execFileSync('cp', ['-a', join(`${to}.old`, copied.ref.runId), to]);
    expect(await remove(left)).toEqual(unproven('no longer the directory'));
    expect(await states(copied, left)).toEqual(['Present', 'Unknown']);
    expect([await remove(copied), await remove(copied)]).toEqual([DONE, DONE]);
    expect(fs.readdirSync(to)).toEqual([]);
  });

  it('counts on another agent with the same directory only if a later cut is there', async () => {
    const { take, to } = volumeOn(agent);
    const [older, gone, later] = [await take(), await take(), await take()];
    fs.rmSync(gone.directory, erase);
    const there = volumeOn(other, { to });
    expect(await there.remove(gone)).toEqual(unproven('written by the agent'));
    expect(await there.states(older, gone)).toEqual(['Present', 'Unknown']);
    expect(await there.states(gone, later)).toEqual(['Missing', 'Present']);
    expect(await there.remove(gone)).toEqual(DONE);
  });

  it("does not take another volume's stillpoint.json for a trace of the cut", async () => {
    const { take, states, remove, to } = volumeOn(agent);
    const cut = await take();
    fs.renameSync(to, `${to}.old`);
    const manifest = join(cut.ref.runId, 'stillpoint.json');
    fs.cpSync(join(`${to}.old`, manifest), join(to, manifest));
    expect(await remove(cut)).toEqual(unproven('no longer the directory'));
    expect(await states(cut)).toEqual(['Unknown']);
    expect(fs.existsSync(join(to, manifest))).toBe(true);
  });

  it('removes a tree that has lost the files beside it', async () => {
    const { take, remove, to } = volumeOn(agent);
    const cut = await take();
    for (const name of ['stillpoint.json', 'data.checksums.jsonl'])
      fs.rmSync(join(cut.directory, name));
    expect(await remove(cut)).toEqual(DONE);
    expect(fs.readdirSync(to)).toEqual([]);
  });
});

describe('an exec volume', () => {
  function methodOf(verbs) {
    const cuts = agent.dir();
    const scripts = { cut: 'touch $cut', delete: 'rm -f $cut', ...verbs };
    const commands = Object.entries(scripts).map(([verb, script]) => [
      verb,
      sh(`cut=${cuts}/$STILLPOINT_CUT_ID; ${script}`),
    ]);
    return { kind: 'exec', ready: null, restore: null, ...Object.fromEntries(commands) };
  }
  const exists = 'test -e $cut || exit 66';

  it.each([
    ['Unchecked', 'without "exists"', {}],
    ['Unknown', 'if "exists" fails', { exists: 'exit 1' }],
  ])('is %s %s, and is deleted only by its own agent', async (state, _, verbs) => {
    const method = methodOf(verbs);
    const { take, states, remove } = volumeOn(agent, method);
    const cut = await take();
    expect(await volumeOn(other, method).remove(cut)).toEqual(unproven('cut by the agent'));
    expect(await states(cut)).toEqual([state]);
    expect(await remove(cut)).toEqual(DONE);
  });

  it('is deleted by another agent that finds it', async () => {
    const method = methodOf({ exists });
    const here = volumeOn(agent, method);
    const cut = await here.take();
    const { remove } = volumeOn(other, method);
    expect([await remove(cut), await remove(cut)]).toEqual([DONE, DONE]);
    expect(await here.states(cut)).toEqual(['Missing']);
  });

  it('is not deleted while "exists" still finds it', async () => {
    const { take, remove } = volumeOn(agent, methodOf({ exists, delete: 'true' }));
    expect(await remove(await take())).toMatchObject({
      reason: expect.stringContaining('still finds'),
    });
  });
});

it.each([
  ['finished', (cut) => cut],
  ['unfinished', ({ ref }) => ({ ref })],
])('keeps a sealed cut that the worker takes for %s and never sealed', async (_, asKnown) => {
  const { take, remove, states } = volumeOn(agent);
  const cut = await take();
  expect(await remove(asKnown(cut), { unlessSealed: true })).toMatchObject({
    is: 'failed',
    reason: expect.stringContaining('a finished snapshot'),
  });
  expect(await states(cut)).toEqual(['Present']);

  fs.rmSync(join(cut.directory, 'stillpoint.json'));
  expect(await remove(asKnown(cut), { unlessSealed: true })).toEqual(DONE);
  expect(fs.existsSync(cut.directory)).toBe(false);
});
