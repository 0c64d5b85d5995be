import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { listHolds } from '@app/agent/holds/local.js';
import { identify, readProc } from '@app/process/host/processes.js';
import { callOf, command, sh, startAgent, valueOf } from '../support/agent.js';
import { childrenOf } from '../support/servers.js';
import { until } from '../support/until.js';

let agent;
beforeAll(async () => (agent = await startAgent({ secrets: { word: 'hunter2' } })));
afterAll(() => agent?.stop());

/** A target that is held while a file exists, and that keeps its own record. */
async function target(scripts = {}, settings = {}) {
  const dir = agent.dir();
  const step = (verb, script) => sh(`cd ${dir}; echo ${verb} >>log; ${scripts[verb] ?? script}`);
  const method = {
    kind: 'exec',
    quiesce: step('quiesce', 'touch held'),
    unquiesce: step('unquiesce', 'rm -f held'),
    check: 'check' in scripts ? step('check', 'test -e held') : null,
  };
  const path = (name) => join(dir, name);
  const read = (name) => (existsSync(path(name)) ? readFileSync(path(name), 'utf8') : '');
  const ref = await agent.refOf(method, settings);
  return {
    ref,
    path,
    read,
    again: () => agent.refOf(method, settings),
    log: () => read('log').split('\n').slice(0, -1),
    isHeld: () => existsSync(path('held')),
    pidIn: (name) => until(`the pid in ${name}`, () => Number(read(name))),
  };
}

const recordOf = ({ holdId }) =>
  listHolds(agent.dataDir, { all: true }).find((hold) => hold.holdId === holdId);

async function holding(ref, call = callOf()) {
  const guard = await agent.arm(ref, call);
  expect(await guard.quiesce(call)).toMatchObject({ is: 'ok' });
  return guard;
}

const revoke = async (ref) => valueOf(await agent.holds.revoke(ref, callOf()));

describe('a guard', () => {
  it.concurrent('quiesces, checks and unquiesces, and keeps what each printed', async () => {
    const app = await target({
      quiesce: `touch held; echo note >/dev/stderr; echo '{"lsn":7}'`,
      check: undefined,
      unquiesce: 'rm held; echo "$STILLPOINT_IDEMPOTENCY_KEY $STILLPOINT_CONTEXT"',
    });
    const guard = await agent.arm(app.ref);
    expect(app.log()).toEqual([]);
    expect(await guard.quiesce(callOf())).toMatchObject({
      is: 'ok',
      exitCode: 0,
      output: { lsn: 7 },
      log: expect.stringContaining('note\n'),
    });

    const release = await guard.release(callOf({ outputs: { cut: { id: 1 } } }));
    expect(release).toMatchObject({
      receipt: 'released',
      releasedBy: 'request',
      evidence: 'verified',
    });
    expect(app.log()).toEqual(['quiesce', 'check', 'unquiesce']);
    const [key, context] = release.unquiesce.log.split(' ');
    expect(key).toBe(`${app.ref.holdId}-unquiesce`);
    expect(JSON.parse(context)).toMatchObject({
      holdId: app.ref.holdId,
      step: 'app.unquiesce',
      outputs: { cut: { id: 1 } },
    });
    expect(await revoke(app.ref)).toBe('released');
  });

  it.concurrent('never unquiesces if it never quiesced, and loses `go` to a revoke', async () => {
    const app = await target();
    const guard = await agent.arm(app.ref);
    expect(await revoke(app.ref)).toBe('never');
    expect((await guard.quiesce(callOf())).is).not.toBe('ok');
    expect(await guard.release(callOf())).toMatchObject({ receipt: 'never', releasedBy: null });
    expect((await agent.holds.arm(app.ref, callOf())).is).toBe('failed');
    expect(app.log()).toEqual([]);
  });

  it.concurrent('does not let a hung check outlast the deadline', async () => {
    const app = await target({ check: 'sleep 600' }, { maxHoldMs: 3000, timeoutMs: 600_000 });
    const guard = await holding(app.ref);
    expect(await guard.release(callOf())).toMatchObject({
      receipt: 'released',
      evidence: 'broken',
    });
  });

  it.concurrent(
    'kills a hung quiesce, in whatever process group, before it unquiesces',
    async () => {
      const app = await target({
        quiesce: `touch held; echo waiting; trap '' TERM; timeout 600 sh -c 'echo $$ >pid; exec sleep 600'`,
        unquiesce: 'rm held; ! grep -qs "^State:.[RSD]" /proc/$(cat pid)/status',
      });
      const guard = await agent.arm(app.ref);
      const quiescing = guard.quiesce(callOf());
      await app.pidIn('pid');
      expect(await guard.release(callOf())).toMatchObject({ receipt: 'released' });
      expect(await quiescing).toMatchObject({ is: 'unknown', log: 'waiting\n' });
    },
  );

  it.concurrent('neither waits for nor kills what a finished quiesce left running', async () => {
    const app = await target({ quiesce: 'sleep 60 & echo $! >pid' });
    await (await holding(app.ref)).release(callOf());
    expect(await revoke(app.ref)).toBe('released');
    const pid = await app.pidIn('pid');
    expect(identify(pid)).not.toBeNull();
    process.kill(pid);
  });

  it.concurrent('repeats a failed unquiesce by itself, with no worker', async () => {
    const app = await target({ unquiesce: 'test -e mended && rm held' });
    const guard = await holding(app.ref);
    expect(await guard.release(callOf())).toMatchObject({
      receipt: 'failed',
      releasedBy: 'request',
      reason: 'sh exited with code 1',
    });
    guard.close();
    await until('a second try', () => app.log().length > 2);
    writeFileSync(app.path('mended'), '');
    await until('the receipt', () => recordOf(app.ref).receipt === 'released');
    expect(app.isHeld()).toBe(false);
  });

  it.concurrent('stops repeating when revoked, and recovery takes over', async () => {
    const app = await target({ unquiesce: 'test -e mended && rm held' });
    await (await holding(app.ref)).release(callOf());
    expect(await revoke(app.ref)).toBe('failed');
    expect(recordOf(app.ref).guardPid).toBeNull();
    expect(await agent.holds.unquiesce(app.ref, callOf())).toMatchObject({
      is: 'failed',
      exitCode: 1,
    });
    writeFileSync(app.path('mended'), '');
    expect(await agent.holds.unquiesce(app.ref, callOf())).toMatchObject({ is: 'ok' });
    expect(await revoke(app.ref)).toBe('released');
  });

  it.concurrent('keeps the latch from another run, and from a recovery', async () => {
    const app = await target();
    const first = await holding(app.ref);
    const [late, lost] = [await app.again(), await app.again()];
    const other = { runId: 'other', timeoutMs: 1500 };

    const blocked = await agent.arm(late, callOf({ runId: 'other' }));
    expect((await blocked.quiesce(callOf(other))).reason).toContain(app.ref.holdId);
    expect(await blocked.release(callOf())).toMatchObject({ receipt: 'never' });
    expect(await revoke(lost)).toBe('none');
    expect((await agent.holds.unquiesce(lost, callOf(other))).is).toBe('unknown');
    expect(app.log()).toEqual(['quiesce']);

    const next = await agent.arm(await app.again(), callOf({ runId: 'next' }));
    const waiting = next.quiesce(callOf());
    await first.release(callOf());
    expect(await waiting).toMatchObject({ is: 'ok' });
    await next.release(callOf());
    expect(app.log()).toEqual(['quiesce', 'unquiesce', 'quiesce', 'unquiesce']);
  });

  it.concurrent('lets two holds of one plan share a lock', async () => {
    const [a, b] = [await target({}, { lock: 'x' }), await target({}, { lock: 'x', name: 'b' })];
    for (const guard of [await holding(a.ref), await holding(b.ref)]) {
      expect(await guard.release(callOf())).toMatchObject({ receipt: 'released' });
    }
  });

  it.concurrent('is refused if its unquiesce command is missing', async () => {
    const app = await target();
    const method = { ...app.ref.spec.method, unquiesce: command('“resume”') };
    for (const guard of ['site', 'none']) {
      expect(await agent.holds.arm(await agent.refOf(method, { guard }), callOf())).toEqual({
        is: 'failed',
        reason: expect.stringMatching(/unquiesce.*"“resume”" was not found/),
      });
    }
    expect(app.log()).toEqual([]);
  });

  it.concurrent('keeps secrets out of arguments, and off the disk once released', async () => {
    const app = await target({ quiesce: 'echo "$WORD" >word' });
    app.ref.spec.method.quiesce.env = { WORD: { secret: 'word' } };
    const guard = await holding(app.ref);
    expect(app.read('word')).toBe('hunter2\n');
    for (const file of ['cmdline', 'environ']) {
      const text = readFileSync(`/proc/${recordOf(app.ref).guardPid}/${file}`, 'utf8');
      expect(text).not.toMatch(new RegExp(`hunter2|${agent.spec.token}`));
    }
    await guard.release(callOf());
    await revoke(app.ref);
    const folder = join(agent.dataDir, 'holds', app.ref.holdId);
    expect(existsSync(join(folder, 'means'))).toBe(false);
    expect(readFileSync(join(folder, 'journal'), 'utf8')).not.toContain('hunter2');
  });
});

describe('recovery', () => {
  it.concurrent("ends a killed guard's quiesce before it unquiesces", async () => {
    const app = await target({ quiesce: 'touch held; echo $$ >pid; sleep 600' });
    const guard = await agent.arm(app.ref);
    void guard.quiesce(callOf());
    const pid = await app.pidIn('pid');
    process.kill(recordOf(app.ref).guardPid, 'SIGKILL');
    await guard.lost;
    expect(await guard.release(callOf())).toMatchObject({ receipt: 'none', releasedBy: null });

    expect(await revoke(app.ref)).toBe('holding');
    expect(identify(pid)).toBeNull();
    expect((await agent.holds.unquiesce(app.ref, callOf())).is).toBe('ok');
    expect((await agent.holds.unquiesce(app.ref, callOf())).is).toBe('ok');
    expect(app.log()).toEqual(['quiesce', 'unquiesce']);
  });

  it.concurrent('finds a paused guard whose record is lost', async () => {
    const app = await target();
    await holding(app.ref);
    const { guardPid } = recordOf(app.ref);
    process.kill(guardPid, 'SIGSTOP');
    rmSync(join(agent.dataDir, 'holds', app.ref.holdId), { recursive: true });
    await revoke(app.ref);
    expect(identify(guardPid)).toBeNull();
    expect(app.isHeld()).toBe(false);
  });
});

it('starts a guard while a run copies, which then takes its hold', async () => {
  await agent.role.stop();
  await agent.role.start();
  const request = { to: 'copy', runId: 'run', sources: [], hasDump: true, hasHold: true };
  const turn = await agent.site.takeTurn(request, callOf());
  const [ahead] = childrenOf(agent.role.pid);
  await until('its title', () => readProc(`${ahead}/cmdline`).startsWith('stillpoint-guard idle'));

  const app = await target();
  const guard = await agent.arm(app.ref);
  expect(recordOf(app.ref).guardPid).toBe(ahead);
  await guard.release(callOf());
  turn.value.close();
});

describe('a guard that has released', () => {
  async function held(scripts) {
    const app = await target(scripts);
    const guard = await agent.arm(app.ref);
    expect(await guard.quiesce(callOf())).toMatchObject({ is: 'ok' });
    return { ...app, guard, pid: recordOf(app.ref).guardPid };
  }

  /** Two holds in turn, in one process. The second is still held. */
  async function inOneProcess(triesLeft = 5) {
    const first = await held();
    await first.guard.release(callOf());
    await until('the guard to leave', () => recordOf(first.ref).guardPid === null);
    await agent.site.ping(callOf());
    const second = await held();
    if (second.pid === first.pid) return [first, second];
    // The agent had not yet heard that it was idle.
    await second.guard.release(callOf());
    expect(triesLeft).toBeGreaterThan(0);
    return inOneProcess(triesLeft - 1);
  }

  it('takes the next hold, which a revoke of the last one leaves alone', async () => {
    const [first, second] = await inOneProcess();
    expect(await revoke(first.ref)).toBe('released');
    expect(await second.guard.release(callOf())).toMatchObject({
      receipt: 'released',
      releasedBy: 'request',
    });
    expect([...first.log(), ...second.log()].join()).toBe('quiesce,unquiesce,quiesce,unquiesce');
  });

  it('is found by its new hold, paused and with that record lost', async () => {
    const [, second] = await inOneProcess();
    process.kill(second.pid, 'SIGSTOP');
    rmSync(join(agent.dataDir, 'holds', second.ref.holdId), { recursive: true });
    await revoke(second.ref);
    expect([identify(second.pid), second.isHeld()]).toEqual([null, false]);
  });

  it('releases its new hold when the agent is killed, and then exits', async () => {
    const [, second] = await inOneProcess();
    await agent.role.kill();
    await until('the guard to exit', () => identify(second.pid) === null);
    expect(second.log()).toEqual(['quiesce', 'unquiesce']);
    await agent.role.start();
  });

  it('exits if no other hold comes', async () => {
    const { guard, pid } = await held();
    await guard.release(callOf());
    await until('the guard to exit', () => identify(pid) === null);
  });
});

describe('guard: none', () => {
  it.concurrent(
    "does not let a worker that has lost the run end the next attempt's hold",
    async () => {
      const app = await target({}, { guard: 'none' });
      const stale = await holding(app.ref);
      await revoke(app.ref);
      expect((await agent.holds.unquiesce(app.ref, callOf())).is).toBe('ok');
      const next = await holding(await app.again());

      expect(await stale.release(callOf())).toMatchObject({ receipt: 'failed' });
      expect([app.isHeld(), app.log()]).toEqual([true, ['quiesce', 'unquiesce', 'quiesce']]);
      await next.release(callOf());
    },
  );

  it.concurrent('lets no quiesce through after a revoke', async () => {
    const app = await target({}, { guard: 'none' });
    const guard = await agent.arm(app.ref);
    expect(await revoke(app.ref)).toBe('none');
    expect((await guard.quiesce(callOf())).is).toBe('failed');
    guard.close();
    expect(app.log()).toEqual([]);
  });
});

describe('an HTTP hold that outlasts its first connection', () => {
  /** The application numbers its connections, and notes which one each request came on. */
  async function application(headers = {}) {
    const app = { accepted: 0, open: new Set(), usedBy: {} };
    const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
      app.usedBy[request.url] = request.socket.number;
      response.writeHead(200, headers).end();
    }).on('connection', (socket) => {
      app.open.add((socket.number = ++app.accepted));
      socket.on('close', () => app.open.delete(socket.number));
    });
    await once(server.unref().listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${server.address().port}`;
    const method = { kind: 'http', quiesce: `${url}/q`, unquiesce: `${url}/u`, headers: {} };
    return Object.assign(app, { method });
  }

  it.concurrent.each(['site', 'app'])(
    'is released on one that is open, by guard: %s',
    async (guard) => {
      const app = await application();
      const held = await holding(await agent.refOf(app.method, { guard }));
      await until('the first connection to close', () => !app.open.has(app.usedBy['/q']));
      const ready = [...app.open];
      expect(await held.release(callOf())).toMatchObject({ receipt: 'released' });
      expect(ready).toContain(app.usedBy['/u']);
    },
  );

  it.concurrent('keeps none open to a server that hangs up after each answer', async () => {
    const [closing, keeping] = [await application({ connection: 'close' }), await application()];
    const first = await holding(await agent.refOf(closing.method, { guard: 'app' }));
    const second = await holding(await agent.refOf(keeping.method, { guard: 'app' }));
    await until('a renewal', () => !keeping.open.has(keeping.usedBy['/q']));
    expect(closing.accepted).toBe(closing.usedBy['/q']);
    await Promise.all([first.release(callOf()), second.release(callOf())]);
  });
});

it('releases at its start the holds of dead guards that are past their deadline', async () => {
  const [overdue, recent] = [await target(), await target({}, { maxHoldMs: 3_600_000 })];
  await holding(overdue.ref, callOf({ runId: 'overdue' }));
  await holding(recent.ref, callOf({ runId: 'recent' }));
  for (const { ref } of [overdue, recent]) process.kill(recordOf(ref).guardPid, 'SIGKILL');
  await agent.role.kill();
  const tenMinutesAgo = new Date(Date.now() - 600_000).toISOString();
  for (const { ref } of [overdue, recent]) {
    const journal = join(agent.dataDir, 'holds', ref.holdId, 'journal');
    const aged = readFileSync(journal, 'utf8').replace(/(?<="at":")[^"]+/g, tenMinutesAgo);
    writeFileSync(journal, aged);
  }

  await agent.role.start();
  await until('the release', () => recordOf(overdue.ref).receipt === 'released');
  expect([overdue.log(), overdue.isHeld()]).toEqual([['quiesce', 'unquiesce'], false]);
  expect([recent.log(), await revoke(recent.ref)]).toEqual([['quiesce'], 'holding']);
});
