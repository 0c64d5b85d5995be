// The tests run in order, on one data directory that the release made.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { isRunning } from '../support/pods.js';
import { mainOf } from '../support/processes.js';
import { startReceiver } from '../support/receiver.js';
import { releasedCli } from '../support/release.js';
import { startServe, startStack } from '../support/stack.js';
import { until } from '../support/until.js';
import { answersTo, readablePaths } from './support/answers.js';
import { lostFrom } from './support/containment.js';
import { LEDGER, SIGNING_KEY } from './support/manifests.js';
import { movingFields } from './support/moving-fields.js';
import { fillDataDirectory, KEYED } from './support/released-data.js';
import { reaches, restoredLedger, tell } from './support/runs.js';

let stack, receiver, data, old, before, after;

const pathOf = ({ id }) => `/v1/snapshots/${id}`;
const isOnDisk = ({ volumes }) => existsSync(volumes[0].location);
const announced = (type, { id }) =>
  until(`the webhook ${type}`, () =>
    receiver
      .at('/ops')
      .map(({ body }) => JSON.parse(body))
      .find((event) => event.type === type && event.data.id === id),
  );

async function expectRebuildToAgree() {
  const { code, stdout, stderr } = await stack.cli([
    ...['rebuild', '--check', '-o', 'json'],
    ...['--data-dir', stack.dataDir],
  ]);
  expect({ code, stdout, stderr }).toMatchObject({ code: 0 });
  expect(JSON.parse(stdout).differing).toBe(0);
  expect(JSON.parse(stdout).streams).toBeGreaterThan(Object.keys(old).length);
}

beforeAll(async () => {
  receiver = await startReceiver();
  stack = await startServe({ main: releasedCli(), env: { STILLPOINT_WEBHOOK_ALLOW: '127.0.0.1' } });
  data = await fillDataDirectory(stack, receiver);
  old = data.snapshots;
  const paths = await readablePaths(stack);
  before = await answersTo(stack, paths);
  expect(await stack.serve.stop()).toBe(0);

  // The receiver is back, but keeps the delivery pending until the answers have been read.
  let accept;
  const accepting = new Promise((resolve) => (accept = resolve));
  receiver.answer('/away', (_, response) => accepting.then(() => response.end()));
  stack.serve.args[0] = mainOf('cli');
  await stack.serve.start();
  after = await answersTo(stack, paths);
  accept();
}, 300_000);

afterAll(async () => {
  await stack?.stop();
  receiver?.stop();
});

describe('what the release left', () => {
  it('has a snapshot in each state', () => {
    const shown = Object.entries(old).map(([name, snapshot]) => [name, before[pathOf(snapshot)]]);
    expect(Object.fromEntries(shown)).toMatchObject({
      good: { phase: 'Succeeded', usable: true, pinned: false, consistency: 'application' },
      pinned: { pinned: true },
      pinnedLater: { pinned: true },
      unpinned: { pinned: false },
      deleted: { phase: 'Deleted' },
      damaged: { usable: false, verification: { state: 'Failed' } },
      verified: { usable: true, verification: { state: 'Succeeded' } },
      failed: { phase: 'Failed', reason: 'QuiesceFailed' },
      rejected: { phase: 'Failed', reason: 'VerifyFailed' },
      stuck: { phase: 'Stuck' },
      verifying: { verification: { state: 'Running' } },
      deleting: { phase: 'Succeeded', usable: false },
      scheduled: { phase: 'Running' },
    });
    expect(data.delivery.state).toBe('Pending');
    expect(Object.values(before).filter((answer) => /^GET /.test(answer))).toEqual([]);
  });

  it('is shown as the release showed it', () => {
    expect(lostFrom(before, after, movingFields(data))).toEqual([]);
  });

  it('would not be, with a pin, an event or a snapshot lost', () => {
    const harmed = structuredClone(after);
    harmed[pathOf(old.pinned)].pinned = false;
    harmed[pathOf(old.stuck)].phase = 'Running';
    harmed[`${pathOf(old.verified)}/events`].items.pop();
    harmed['/v1/runs'].items = after['/v1/runs'].items.filter(({ id }) => id !== old.good.id);
    const lost = lostFrom(before, harmed, movingFields(data));
    expect(lost).toEqual(
      expect.arrayContaining([
        `${pathOf(old.pinned)}.pinned: was true, is false`,
        `${pathOf(old.stuck)}.phase: was "Stuck", is "Running"`,
        expect.stringContaining(`${pathOf(old.verified)}/events.items: had`),
        `/v1/runs.items[${old.good.id}]: is gone, or out of order`,
      ]),
    );
  });

  it('agrees with `rebuild --check`', expectRebuildToAgree);

  it('can be imported from its folder by a new service, which then restores it', async () => {
    const fresh = await startStack();
    try {
      const path = join(old.good.volumes[0].location, '../..');
      const imported = await fresh.post('/v1/imports?wait=60s', { path });
      expect(imported).toMatchObject({ phase: 'Succeeded', unreadable: [] });
      const { plan, cutAt, consistency, labels } = old.pinned;
      const row = await fresh.get(pathOf(old.pinned));
      expect(row).toMatchObject({ plan, cutAt, consistency, labels, usable: true, pinned: true });
      expect(await restoredLedger(fresh, old.good)).toBe(LEDGER);
      await expect(restoredLedger(fresh, old.damaged)).rejects.toThrow('damaged');
    } finally {
      await fresh.stop();
    }
  });
});

describe('what was under way', () => {
  it('a verification ends', async () => {
    data.gates.verifying.open();
    const verified = { usable: true, verification: { state: 'Succeeded' } };
    expect((await announced('snapshot.verified', old.verifying)).data).toMatchObject(verified);
    expect(await stack.get(pathOf(old.verifying))).toMatchObject(verified);
  });

  it('a deletion ends', async () => {
    data.gates.deleting.open();
    expect((await announced('snapshot.deleted', old.deleting)).data.phase).toBe('Deleted');
    expect((await stack.get(pathOf(old.deleting))).phase).toBe('Deleted');
  });

  it('a snapshot ends, and its schedule fires again', async () => {
    data.gates.scheduled.open();
    expect((await stack.settled(old.scheduled.id)).phase).toBe('Succeeded');
    const next = await until('the next run', async () =>
      (await stack.get('/v1/snapshots?plan=scheduled')).items.at(-2),
    );
    await stack.post('/v1/snapshot-plans/scheduled/pause');
    expect((await stack.settled(next.id)).phase).toBe('Succeeded');
  });

  it('the Stuck snapshot can be resolved', async () => {
    expect(await tell(stack, old.stuck, 'resolve', { note: 'It runs.' })).toMatchObject({
      phase: 'Succeeded',
      holds: [{ state: 'Released', releasedBy: 'operator' }],
    });
    expect(await restoredLedger(stack, old.stuck)).toBe(LEDGER);
  });

  it('the pod keeps its process, and is restarted when that dies', async () => {
    const [pid] = data.pod.pids();
    expect([data.pod.pids(), isRunning(pid)]).toEqual([[pid], true]);
    process.kill(pid, 'SIGKILL');
    const restarted = await until('a restart', () => data.pod.pids()[1]);
    await until('the restart to be shown', async () => {
      const { status } = await stack.get('/v1/pods/web');
      return status.containerStatuses[0].restartCount === 1;
    });
    expect((await stack.post('/v1/pods/web/stop?wait=60s')).phase).toBe('Succeeded');
    expect(isRunning(restarted)).toBe(false);
  });
});

describe('what was stored', () => {
  it('a token keeps its rights, and a revoked one has none', async () => {
    const { token, revokedToken } = data;
    expect(await stack.get('/v1/whoami', { token })).toMatchObject({
      name: 'ci',
      role: 'operator',
      namespaces: ['default'],
    });
    const taken = await stack.post('/v1/snapshots?wait=60s', { plan: 'announced' }, { token });
    expect(taken.phase).toBe('Succeeded');
    expect((await stack.request('DELETE', pathOf(taken), { token })).status).toBe(403);
    expect((await stack.request('GET', '/v1/whoami', { token: revokedToken })).status).toBe(401);
  });

  it('an idempotency key gives the same run', async () => {
    expect((await stack.post('/v1/snapshots', { plan: 'shop' }, KEYED)).id).toBe(old.good.id);
  });

  it.each(['good', 'pinned', 'verified'])('the %s snapshot restores and verifies', async (name) => {
    expect(await restoredLedger(stack, old[name])).toBe(LEDGER);
    const { verification, verifiedAt } = await tell(stack, old[name], 'verify');
    expect(verification.state).toBe('Succeeded');
    expect(Date.parse(verifiedAt)).toBeGreaterThan(Date.parse(before['/v1/overview'].now));
    expect(await stack.get(`/v1/runs/${old[name].id}/output/${verification.logId}`)).toBe(LEDGER);
  });

  it.each(['deleted', 'damaged', 'failed', 'rejected'])('the %s one is not restored', (name) =>
    expect(restoredLedger(stack, old[name])).rejects.toThrow('is not usable'),
  );

  it('retention spares the pinned ones until they are unpinned', async () => {
    const prune = async (...expected) => {
      const { removed } = await stack.post('/v1/snapshot-plans/shop/prune');
      expect(removed.toSorted()).toEqual(expected.map(({ id }) => id).toSorted());
      for (const snapshot of expected) await reaches(stack, pathOf(snapshot), 'Deleted');
      expect(expected.filter(isOnDisk)).toEqual([]);
    };
    await prune(old.good, old.unpinned, old.damaged);
    for (const snapshot of [old.pinned, old.pinnedLater]) {
      expect(isOnDisk(snapshot)).toBe(true);
      expect((await tell(stack, snapshot, 'unpin')).pinned).toBe(false);
      await prune(snapshot);
    }
  });

  it('a new snapshot heeds an old verification, and pushes an old snapshot out', async () => {
    const { phase, steps } = await stack.snapshot('shop');
    expect([phase, steps.find(({ group }) => group === 'verify').state]).toEqual([
      'Succeeded',
      'Skipped',
    ]);
    await reaches(stack, pathOf(old.verified), 'Deleted');
    expect(isOnDisk(old.verified)).toBe(false);
  });

  it('the pending webhook is delivered, with the same id and body', async () => {
    await until('the delivery', async () => {
      const { items } = await stack.get('/v1/webhooks/away/deliveries');
      return items[0].state === 'Delivered';
    });
    const [first, last] = [receiver.at('/away')[0], receiver.at('/away').at(-1)];
    expect([last.headers['webhook-id'], last.body]).toEqual([data.delivery.id, first.body]);
    expect(new Webhook(SIGNING_KEY).verify(last.body, last.headers)).toMatchObject({
      type: 'snapshot.succeeded',
    });
  });

  it('no webhook of the release is sent again under a new id', () => {
    const idsOf = (type, { id }) =>
      receiver
        .at('/ops')
        .filter(({ body }) => JSON.parse(body).type === type && JSON.parse(body).data.id === id)
        .map(({ headers }) => headers['webhook-id']);
    expect(new Set(idsOf('snapshot.succeeded', old.good)).size).toBe(1);
    expect(new Set(idsOf('snapshot.deleted', old.deleted)).size).toBe(1);
    expect(new Set(idsOf('snapshot.verification_failed', old.damaged)).size).toBe(1);
  });

  it('still agrees with `rebuild --check`', expectRebuildToAgree);
});
