// Runs the commands of docs/lost-host.md, with its paths and its repository replaced.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { postgres } from '../databases/engines/postgres.js';
import { audit, faultsIn, startLoad } from '../databases/support/ledger.js';
import { startOpenStack } from '../databases/support/plans.js';
import { scratchFolder } from '../support/janitor.js';
import { read, runShell, shellBlock } from '../support/manual.js';
import { needs } from '../support/needs.js';
import { mainOf } from '../support/processes.js';
import { copiesOf, copyIn, replicatedPlan } from '../support/replication.js';
import { plainRestic, RESTICS, startS3 } from '../support/repositories.js';

const GUIDE = 'docs/lost-host.md';
const PASSWORD = "it's a $ecret";
const EXAMPLE_URL = 's3:https://s3.example.com/backups';

describe.each(Object.entries(RESTICS))('%s restic', (_, restic) =>
  needs(
    ...postgres.needs,
    restic.need,
    'restic/minio',
  )('a lost host', () => {
    let host, outside, s3, urls, taken, committed;
    const stacks = [];

    const here = (text, url) =>
      text.replace(EXAMPLE_URL, url).replace(/ \/(srv|backups)\//g, (_, top) => ` ${host}/${top}/`);

    async function newService() {
      const stack = await startOpenStack({ agentEnv: restic.env });
      stacks.push(stack);
      return stack;
    }

    function wipeHost() {
      fs.rmSync(host, { recursive: true, force: true });
      fs.mkdirSync(host);
    }

    /** Gives a function that runs the guide's block with those words. */
    function guideOn(stack, url) {
      stack.file(
        'bin/stillpoint',
        `#!/bin/sh\nexec "${process.execPath}" "${mainOf('cli')}" "$@"\n`,
      );
      const env = {
        PATH: `${stack.dir('bin')}:${process.env.PATH}`,
        ...{ STILLPOINT_URL: stack.url, STILLPOINT_TOKEN: stack.token, VAULT_PASSWORD: PASSWORD },
        ...{ S3_ID: s3.env.AWS_ACCESS_KEY_ID, S3_KEY: s3.env.AWS_SECRET_ACCESS_KEY },
      };
      return (words) => {
        const script = here(shellBlock(GUIDE, words), url);
        const options = { cwd: stack.root, env };
        return runShell(script.replace('/var/lib/stillpoint/secrets', stack.secretsDir), options);
      };
    }

    beforeAll(async () => {
      outside = scratchFolder();
      fs.chmodSync(outside.path, 0o755);
      host = join(outside.path, 'host');
      const data = join(host, 'srv/postgres/data');
      fs.mkdirSync(data, { recursive: true });
      const [stack, server] = await Promise.all([
        newService(),
        postgres.create(data),
        startS3().then((started) => (s3 = started)),
      ]);
      urls = { S3: s3.url('backups'), 'a folder': join(outside.path, 'vault') };
      const load = startLoad(server);
      try {
        await guideOn(stack, urls.S3)('umask');
        stack.secret('postgres-url', server.url);
        const example = read('examples/databases/postgres-offsite.yaml').replace(
          '0 * * * *',
          '0 0 29 2 *',
        );
        const spec = { restic: { url: urls['a folder'], password: { secret: 'vault' } } };
        await stack.apply(`${here(example, urls.S3)}    - { repository: disk }\n`, {
          ...{ apiVersion: 'stillpoint.dev/v1', kind: 'Repository' },
          ...{ metadata: { name: 'disk' }, spec },
        });
        await load.advance(20);
        committed = load.committed;
        taken = await stack.snapshot('postgres', { labels: { reason: 'drill' }, pin: true });
        await load.advance();
        for (const name of ['vault', 'disk']) await copyIn(stack, taken.id, name);
      } finally {
        await load.stop();
        await server.stop();
      }
      // With it go the agent's state and the event log.
      await stacks.pop().stop();
    });
    afterEach(() => Promise.all(stacks.splice(0).map((stack) => stack.stop())));
    afterAll(async () => {
      await Promise.all([...stacks.map((stack) => stack.stop()), s3?.stop()]);
      outside?.remove();
    });

    it.each(['S3', 'a folder'])(
      'comes back from %s and a password, and balances',
      async (place) => {
        wipeHost();
        const stack = await newService();
        const follow = guideOn(stack, urls[place]);
        await follow('umask');
        expect(await follow('--plans')).toContain(taken.id);
        const { id, createdAt, cutAt, labels, consistency, heldMs } = taken;
        expect(await stack.get(`/v1/snapshots/${id}`)).toMatchObject({
          ...{ createdAt, cutAt, labels, consistency, heldMs, pinned: true, usable: true },
          copies: [{ repository: 'vault', state: 'Present', error: null }],
        });

        await follow('--site local');
        const server = await postgres.start(join(host, 'srv/postgres/data'));
        try {
          expect(faultsIn(await server.books(), committed)).toEqual([]);
          stack.secret('postgres-url', server.url);
          await follow('apply -f plans.yaml');
        } finally {
          await server.stop();
        }
        const { items, repositories } = await stack.get('/v1/snapshot-plans/postgres/retention');
        expect(items).toHaveLength(1);
        expect(repositories[0].items).toContainEqual(
          expect.objectContaining({ id, reasons: expect.arrayContaining(['pinned']) }),
        );
      },
    );

    it('needs no import if the service has survived, which can then forget the host', async () => {
      wipeHost();
      const stack = await newService();
      const [lost] = await Promise.all(['db-1', 'db-2'].map((site) => stack.addAgent(site)));
      const [path, to] = [stack.dir('db-1/data'), stack.dir('db-1/backups')];
      stack.file('db-1/data/ledger', 'balanced');
      await replicatedPlan(stack, 'vault');
      await stack.applyPlan('postgres', {
        volumes: [{ name: 'data', site: 'db-1', copy: { path, to } }],
        replicate: [{ repository: 'vault' }],
      });
      const { id } = await stack.snapshot('postgres');
      await copyIn(stack, id, 'vault');
      await lost.kill();
      fs.rmSync(join(stack.root, 'db-1'), { recursive: true });

      const follow = guideOn(stack, '');
      await follow('--site db-2 --to');
      expect(fs.readFileSync(join(host, 'srv/postgres/data/ledger'), 'utf8')).toBe('balanced');
      await follow('--forget');
      await expect(copiesOf(stack, id)).rejects.toThrow('404');
      const unrouted = await stack.post('/v1/imports?wait=60s', { repository: 'vault' });
      expect(unrouted.message).toContain('"db-1" is lost, name another agent with --site');
      await follow('import --repository vault --site');
      expect(await copiesOf(stack, id)).toMatchObject([{ repository: 'vault', state: 'Present' }]);
    });

    it('gives its files to plain restic', async () => {
      const plain = plainRestic({ url: urls.S3, password: PASSWORD, env: s3.env }, restic);
      const target = join(host, 'plain');
      await plain(
        'restore',
        'latest',
        '--tag',
        `snapshot:${taken.id}`,
        '--target',
        target,
        '--no-lock',
      );
      fs.chmodSync(target, 0o755);
      expect(await audit(postgres, join(target, 'data'), committed)).toEqual([]);
    });
  }),
);
