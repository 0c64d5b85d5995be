import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { duration } from '../../apps/console/src/format.js';
import { startOpenStack } from '../databases/support/plans.js';
import { findProgram, needs } from '../support/needs.js';
import { hasOpenBelow } from '../support/open-files.js';
import { quickRepository } from '../support/quick-repository.js';
import { childrenOf } from '../support/servers.js';
import { until } from '../support/until.js';
import { confirm, findings, pressByKeyboard, tabTo } from './flows-support.js';
import {
  button,
  expectPresentable,
  heading,
  link,
  loseNextAnswer,
  phase,
  region,
  shown,
  useChromium,
} from './support.js';

/** As a pattern, it would match its neighbour too. */
const ODD = 'a* [1] {x,y} (copy)\\<b>.txt';
const NEIGHBOUR = 'ab [1] {x,y} (copy)\\<b>.txt';

needs(
  'chromium',
  'restic',
  'bwrap',
  'sqlite3',
)('restoring in the console', () => {
  const open = useChromium();
  let stack, page, first, second;

  const at = (...steps) => join(stack.root, ...steps);
  const read = (...steps) => readFileSync(at(...steps), 'utf8');
  const volume = (name) => ({ name, copy: { path: stack.dir(name), to: stack.dir('copies') } });
  const note = (word) => ['sh', '-c', `echo ${word} >> ${at('service.log')}`];
  const folderFor = (name) => page.getByLabel(`A new or empty folder for ${name}`);

  async function start(label = 'Start the restore') {
    await button(page, label).click();
    await phase(page, 'Succeeded');
  }

  beforeAll(async () => {
    stack = await startOpenStack();
    await stack.addAgent('spare');
    stack.secret('vault', 'correct horse');
    quickRepository(at('vault'), 'correct horse');
    const restic = { url: at('vault'), password: { secret: 'vault' } };
    await stack.apply({
      apiVersion: 'stillpoint.dev/v1',
      kind: 'Repository',
      metadata: { name: 'vault' },
      spec: { restic },
    });
    await stack.applyPlan('shop', {
      volumes: [volume('data'), volume('uploads')],
      replicate: [{ repository: 'vault' }],
      restore: {
        holds: [{ name: 'service', exec: { quiesce: note('stop'), unquiesce: note('start') } }],
      },
    });
    for (const name of [ODD, NEIGHBOUR]) stack.file(`uploads/2026/${name}`, name);
    for (let n = 100; n < 210; n++) stack.file(`uploads/many/${n}.txt`, '');
    stack.file('data/orders', 'first');
    first = await stack.snapshot('shop');
    // The field takes whole seconds.
    await sleep(2000);
    stack.file('data/orders', 'second');
    second = await stack.snapshot('shop');
    for (const { id } of [first, second])
      await stack.post(`/v1/snapshots/${id}/replicate?wait=60s`, { repository: 'vault' });
    page = await open(stack.url, stack.token);
  }, 240_000);

  afterAll(() => stack?.stop());

  it('browses to one oddly named file and restores it, by keyboard and only once', async () => {
    await page.goto(`/runs/${second.id}`);
    await pressByKeyboard(page, link(page, 'Restore'));
    await pressByKeyboard(page, button(page, 'uploads/2026/'));
    await pressByKeyboard(page, page.getByRole('checkbox', { name: 'uploads/2026/a*' }), 'Space');
    await expectPresentable(page, 'browse');
    await pressByKeyboard(page, button(page, 'Continue with 1 item'));
    expect(await page.getByRole('radio', { name: 'In place' }).isDisabled()).toBe(true);
    await tabTo(page, folderFor('uploads'));
    await page.keyboard.type(`${at('data')}\n`);
    await shown(page, 'The restore of uploads would fail');
    expect(await button(page, 'Start the restore').isEnabled()).toBe(false);

    await pressByKeyboard(page, button(page, 'Back'));
    await tabTo(page, folderFor('uploads'));
    await page.keyboard.type(`${at('one')}\n`);
    await shown(page, 'Where it was cut');
    await loseNextAnswer(page, /\/v1\/restores$/);
    await pressByKeyboard(page, button(page, 'Start the restore'));
    await shown(page, 'It may have been done all the same');
    await start();
    expect(readdirSync(at('one/2026'))).toEqual([ODD]);
    expect((await stack.get('/v1/restores')).items).toHaveLength(1);
  });

  it('pages and searches the files of a snapshot', async () => {
    await page.goto(`/restore/default/shop?snapshot=${second.id}`);
    await button(page, 'uploads/many/').click();
    await shown(page, 'Showing 100 items, and there are more');
    await button(page, 'Next page').click();
    await shown(page, '209.txt');
    await page.getByLabel('Search this snapshot').fill('rder');
    await page.keyboard.press('Enter');
    await shown(page, 'data/orders');
    expect(await page.getByRole('checkbox').count()).toBe(1);
  });

  it('chooses by time, and restores one volume on another site', async () => {
    await page.goto('/restore/default/shop');
    const local = await page.evaluate((cutAt) => {
      const date = new Date(Date.parse(cutAt) + 1000);
      return new Date(date - date.getTimezoneOffset() * 60_000)
        .toISOString()
        .slice(0, 19)
        .replace(/:00$/, '');
    }, first.cutAt);
    await page.getByLabel('From before this time').fill(local);
    await button(page.getByRole('row', { name: /The newest good one/ }), 'Choose').click();
    await button(page, 'Continue with everything').click();
    await page.getByRole('radio', { name: 'On another site' }).check();
    await page.getByRole('combobox', { name: 'Site' }).selectOption('spare');
    await page.getByLabel('Restore the volume uploads').uncheck();
    await folderFor('data').fill(at('far'));
    await expectPresentable(page, 'elsewhere');
    await button(page, 'Continue').click();
    await start();
    expect(read('far/orders')).toBe('first');
    const [{ volumes }] = (await stack.get('/v1/restores')).items;
    expect(volumes).toMatchObject([{ name: 'data', repository: 'vault', to: { site: 'spare' } }]);
  });

  it("replaces the live data only once the plan's name is typed", async () => {
    await page.goto(`/restore/default/shop?snapshot=${first.id}`);
    await button(page, 'Continue with everything').click();
    await page.getByRole('radio', { name: 'In place' }).check();
    await button(page, 'Continue').click();
    await shown(page, 'The application is stopped, by: service.');
    const field = page.getByLabel('to go on');
    await field.fill('sho');
    await field.press('Enter');
    await expectPresentable(page, 'in-place');
    expect((await stack.get('/v1/restores')).items.filter(({ inPlace }) => inPlace)).toEqual([]);
    await field.fill('shop');
    await start('Replace the live data');
    expect([read('data/orders'), read('service.log')]).toEqual(['first', 'stop\nstart\n']);
  });

  it('shows how far a long restore has come, and cancels it', async () => {
    truncateSync(stack.file('huge/holes', ''), 6e9);
    await stack.applyPlan('huge', { volumes: [volume('huge')] });
    const snapshot = (await stack.snapshot('huge')).id;
    const to = { huge: { path: join(stack.dir('slow'), 'huge') } };
    const { id } = await stack.post('/v1/restores', { snapshot, to });
    await until('progress', async () => (await stack.get(`/v1/restores/${id}`)).progress);
    process.kill(
      childrenOf(stack.agent.pid).find((pid) => hasOpenBelow(pid, at('slow'))),
      'SIGSTOP',
    );

    await page.goto(`/runs/${id}`);
    await shown(page, /[\d.]+ [MG]i?B of [\d.]+ Gi?B/);
    const share = await page.getByRole('progressbar').evaluate(({ value }) => value);
    expect([share > 0, share < 1]).toEqual([true, true]);
    await expectPresentable(page, 'restoring');
    await confirm(page, 'Cancel run');
    await phase(page, 'Cancelled');
    expect(readdirSync(at('slow'))).toEqual([]);
  });

  it("shows a drill's time among the plan's recovery times", async () => {
    const path = join(stack.dir('drilled'), 'app.db');
    execFileSync(findProgram('sqlite3'), [path, 'CREATE TABLE orders (id)']);
    await stack.applyPlan('drilled', {
      holds: [{ name: 'db', sqlite: { path } }],
      volumes: [volume('drilled')],
      verify: { start: [{ name: 'db' }] },
    });
    const { lastVerification } = await stack.snapshot('drilled');
    await page.goto('/plans/default/drilled');
    const row = region(page, 'Recovery times').getByRole('row', { name: /^Drill/ });
    await shown(row, duration(lastVerification.recoveryMs));
  });

  it('passes over a damaged snapshot, and gives what is intact if asked', async () => {
    await stack.applyPlan('rotten', { volumes: [volume('rotten')] });
    for (const name of ['sound', 'hit']) stack.file(`rotten/${name}`, name);
    const { id, volumes } = await stack.snapshot('rotten');
    writeFileSync(join(volumes[0].location, 'hit'), 'HIT');
    await stack.post(`/v1/snapshots/${id}/verify?wait=60s`);
    await page.goto('/plans/default/rotten');
    await shown(region(page, 'Snapshots'), 'on local: damaged');
    expect(await region(page, 'Snapshots').locator('.good').count()).toBe(0);

    await link(page, 'Restore').first().click();
    await button(page.getByRole('row', { name: /Passed over/ }), 'Choose').click();
    await shown(page, 'Its data is damaged');
    await button(page, 'Continue with everything').click();
    await folderFor('rotten').fill(at('intact'));
    await button(page, 'Continue').click();
    await shown(page, 'each file that is missing or damaged is left out');
    await start();
    expect(readdirSync(at('intact'))).toEqual(['sound']);

    await page.goto(`/runs/${id}`);
    await confirm(page, 'Forget');
    await shown(page, 'It has no snapshot.');
    await expect(stack.get(`/v1/snapshots/${id}`)).rejects.toThrow('404');
    expect(readdirSync(volumes[0].location)).toHaveLength(2);

    await page.goto('/sites/local');
    await confirm(page, 'Import', { 'on this host': join(volumes[0].location, '..') });
    await phase(page, 'Succeeded');
    expect((await stack.get(`/v1/snapshots/${id}`)).plan).toBe('rotten');
  });

  it('forgets a lost plan, imports it from the repository, and defines it again', async () => {
    const { spec } = await stack.delete('/v1/snapshot-plans/shop');
    rmSync(at('copies'), { recursive: true });
    await page.goto('/plans/default/shop');
    await confirm(page, 'Forget snapshots', { 'to go on': 'shp' });
    await shown(page, 'Nothing was forgotten');
    await page.keyboard.press('Escape');
    await confirm(page, 'Forget snapshots', { 'to go on': 'shop' });
    await shown(page, '2 snapshots forgotten, 0 refused');

    await page.goto('/repositories/vault');
    await confirm(page, 'Import');
    await phase(page, 'Succeeded');
    await expectPresentable(page, 'import');
    await link(page, 'Define the plan').click();
    await shown(findings(page), 'This creates SnapshotPlan shop');
    await button(page, 'Apply').click();
    await heading(page, 'shop').waitFor();
    await region(page, 'Snapshots').getByRole('table').getByText('in vault').nth(1).waitFor();
    expect((await stack.get('/v1/snapshot-plans/shop')).spec).toEqual(spec);
  });
});
