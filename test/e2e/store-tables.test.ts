import { randomUUID } from 'node:crypto';
import { StoreUnavailable } from '@app/domain/ports/log.js';
import { Database } from '@app/store/database.js';
import { PostgresDeliveries } from '@app/store/deliveries.js';
import { TokenEntity } from '@app/store/entities/token.js';
import { PostgresInquiries } from '@app/store/inquiries.js';
import { PlanStorage } from '@app/store/plan-storage.js';
import { ReplyStore } from '@app/store/replies.js';
import { needs } from '../support/needs.js';
import { POSTGRES, startPostgres } from '../support/servers.js';

function tablesOn(options) {
  let server, database;
  beforeAll(async () => {
    server = await startPostgres(options);
    database = await Database.open(server.url, { role: 'test' });
  });
  afterAll(async () => {
    await database?.close();
    await server?.stop();
  });

  it('keeps the first response to a key, and frees only a key that has none', async () => {
    const replies = new ReplyStore(database);
    const [kept, freed] = ['kept', 'freed'].map((key) => ({
      namespace: 'a',
      route: 'r',
      key,
      fingerprint: 'f',
    }));
    for (const key of [kept, freed]) await replies.claim(key);
    await replies.keep(kept, null, { said: 'first\0' });
    await replies.keep(kept, null, { said: 'second' });
    for (const key of [kept, freed]) await replies.release(key);

    expect((await replies.find(kept)).response).toEqual({ said: 'first\ufffd' });
    expect(await replies.find(freed)).toBeNull();
  });

  it('lets one worker at a time measure a plan, until its lease runs out', async () => {
    const storage = new PlanStorage(database);
    const [first, second] = [randomUUID(), randomUUID()];
    await database.query(
      `INSERT INTO stillpoint.plan_storage (namespace, name, due_at, rests_until)
       SELECT 'a', name, now() - age::interval, now() - age::interval
       FROM (VALUES ('old', '2 h'), ('new', '1 h')) plans (name, age)`,
    );
    expect(await storage.claim(first, 60_000)).toMatchObject({ name: 'old' });
    expect(await storage.claim(second, 60_000)).toBeNull();
    await storage.renew(first, -1000);
    expect(await storage.claim(second, 60_000)).toMatchObject({ name: 'new' });
    await storage.release(second);
    expect(await storage.claim(first, 60_000)).toBeNull();
  });

  it('makes a plan due when its files may have changed, and never one that has none', async () => {
    const storage = new PlanStorage(database);
    const changes = [
      ['taken', 'copy', 'SnapshotSucceeded'],
      ['imported', 'dump', 'SnapshotImported'],
      ['only off-site now', 'btrfs', 'CutDiscarded'],
      ['pinned', 'copy', 'SnapshotPinned'],
      ['no files', 'http', 'SnapshotSucceeded'],
    ];
    for (const [name, kind, type] of changes) {
      await database.query(
        `WITH stream AS (
           INSERT INTO stillpoint.streams (id, version, holds_name, settled, kind, namespace, name, phase, resource)
           VALUES ($1, 1, false, true, 'snapshot', 'b', $2, 'Succeeded', $3))
         INSERT INTO stillpoint.events (stream_id, append_id, at_ms, version, format, kind, namespace, name, type, data)
         VALUES ($1, $1, 0, 1, 1, 'snapshot', 'b', $2, $4, '{}')`,
        [randomUUID(), name, JSON.stringify({ volumes: [{ kind }] }), type],
      );
    }
    await storage.noteChanges();

    const due = await database.query(
      "SELECT name FROM stillpoint.plan_storage WHERE namespace = 'b' ORDER BY name",
    );
    expect(due.map(({ name }) => name)).toEqual(['imported', 'only off-site now', 'taken']);
  });

  it('hands out an inquiry once unless it has expired, and its answer once', async () => {
    const inquiries = new PostgresInquiries(database);
    await inquiries.add('late', {}, 0);
    const id = await inquiries.add('logs', { pod: 'web' }, 60_000);
    expect(await inquiries.take()).toEqual([{ id, topic: 'logs', request: { pod: 'web' } }]);
    expect(await inquiries.take()).toEqual([]);
    expect(await inquiries.takeAnswer(id)).toBeNull();

    await inquiries.answer(id, { is: 'ok', value: 'torn \ud83d' });
    expect(await inquiries.takeAnswer(id)).toEqual({ is: 'ok', value: 'torn \ufffd' });
    expect(await inquiries.takeAnswer(id)).toBeNull();
  });

  it("pages through one webhook's deliveries, newest first", async () => {
    const webhookId = randomUUID();
    await database.query(
      `INSERT INTO stillpoint.deliveries (webhook_id, run_id, type, data)
       SELECT $1, $1, 'type ' || n, '{}' FROM generate_series(1, 11) n`,
      [webhookId],
    );
    const deliveries = new PostgresDeliveries(database);
    const first = await deliveries.list(webhookId, { limit: 9 });
    const rest = await deliveries.list(webhookId, { limit: 9, cursor: first.next });

    expect(first.items[0]).toMatchObject({ type: 'type 11', state: 'Pending', tries: [] });
    expect([rest.items.map(({ type }) => type), rest.next]).toEqual([['type 2', 'type 1'], null]);
    expect((await deliveries.list(webhookId, { limit: 9, state: 'Failed' })).items).toEqual([]);
    expect((await deliveries.list(randomUUID(), { limit: 9 })).items).toEqual([]);
  });

  return () => server.url;
}

describe('on PGlite', () => {
  tablesOn({ pglite: true });
});

needs(POSTGRES)('on Postgres', () => {
  const url = tablesOn({});

  it("does not lend a repository's connection again once it has timed out", async () => {
    const database = await Database.open(url(), { role: 'test', timeoutMs: 1000, poolSize: 1 });
    const ask = (sql) => database.withRepository(TokenEntity, (tokens) => tokens.query(sql));
    try {
      await expect(ask('SELECT pg_sleep(5)')).rejects.toThrow(StoreUnavailable);
      expect(await ask('SELECT 1 AS one')).toEqual([{ one: 1 }]);
    } finally {
      await database.close();
    }
  });
});
