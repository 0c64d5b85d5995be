import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { snapshotWorkflow } from '../../dist/libs/domain/src/snapshot/workflow.js';
import { FULL_PLAN, requested } from './plans.js';
import { PLANTS } from './plants.js';
import earlyRelease from './scenarios/early-release.js';
import replication from './scenarios/replication.js';
import retention from './scenarios/retention.js';
import snapshots from './scenarios/snapshots.js';
import { simulate } from './simulation.js';
import { World } from './world.js';

/** One run of a plan that has everything, and another waiting for its targets. */
function twoRuns(meddle = () => undefined) {
  return {
    name: 'two runs',
    play(sim) {
      sim.world = new World(sim);
      sim.start(0, snapshotWorkflow, requested('a', FULL_PLAN));
      sim.start(
        0,
        snapshotWorkflow,
        requested('b', { holds: FULL_PLAN.holds, volumes: FULL_PLAN.volumes }),
      );
      meddle(sim);
      return () => sim.world.unfinished();
    },
  };
}

const rows = (sim) => [...sim.store.streams.values()].map(({ view }) => view.row);

function expectSound(sim) {
  if (sim.violations.length > 0) throw new Error(sim.transcript());
}

it('keeps every promise on 60 seeds of each scenario', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [
    join(__dirname, 'simulate.js'),
    '--seeds',
    '60',
  ]);
  expect(stdout).toMatch(/^snapshots: 60 seeds passed/m);
  // Every kind of fault that the scenario has must have struck.
  for (const fault of [
    ...Object.keys({ ...snapshots.faults, ...retention.faults, ...replication.faults }),
    'crash',
    'pause',
    'outage',
    'lost answer',
    'lost job',
  ]) {
    expect(stdout).toContain(` ${fault}`);
  }
});

it.each([
  ['the site is repointed', 834],
  ['its disk comes back', 13_503],
])('spares a sealed cut if %s between the look and the discard', async (_, seed) => {
  const unconditional = (ports) => {
    const discard = (...args) => ports.volumes.discard(...args.slice(0, 4));
    return { ...ports, volumes: { ...ports.volumes, discard } };
  };
  const control = await simulate(retention, { seed, plant: { ports: unconditional } });
  expect(control.violations).toEqual([expect.stringContaining('the sealed cut')]);
  expectSound(await simulate(retention, { seed }));
});

it('gives the same history for the same seed, and another for another', async () => {
  const history = async (seed) => (await simulate(snapshots, { seed })).lines;
  expect(await history(7)).toEqual(await history(7));
  expect(await history(7)).not.toEqual(await history(8));
});

it.each(['crash', 'pause', 'outage', 'shutdown'])(
  'survives the fault "%s" before and after every single append and effect',
  async (fault) => {
    const { steps } = await simulate(twoRuns(), { seed: 1, calm: true });
    expect(steps).toBeGreaterThan(80);
    const attempts = new Set();
    for (let step = 1; step <= steps; step++) {
      const sim = await simulate(twoRuns(), { seed: 1, hit: { step, fault } });
      expectSound(sim);
      expect(sim.struck).toEqual({ [fault]: 1 });
      for (const row of rows(sim)) {
        expect(row).toMatchObject({ phase: 'Succeeded', consistency: 'application' });
        attempts.add(row.attempts);
      }
    }
    // An orderly shutdown uses up no attempt, and any other one fault at most one.
    expect([...attempts].sort()).toEqual(fault === 'shutdown' ? [1] : expect.arrayContaining([1]));
    expect(Math.max(...attempts)).toBeLessThanOrEqual(2);
  },
);

it('keeps a window no longer open while the store is down', async () => {
  const storeFailsAtQuiesce = (sim) => {
    const onQuiesceBegun = sim.world.onQuiesceBegun.bind(sim.world);
    sim.world.onQuiesceBegun = (ref) => {
      sim.storeDownUntilMs = sim.time.nowMs + 10_000;
      onQuiesceBegun(ref);
    };
  };
  const sim = await simulate(twoRuns(storeFailsAtQuiesce), { seed: 1, calm: true });
  expectSound(sim);
  expect(sim.world.windows).toHaveLength(6);
  // In virtual time, where a call takes at most 4 ms, a hook 10 and a cut 30.
  for (const { fromMs, toMs } of sim.world.windows) expect(toMs - fromMs).toBeLessThan(100);
  expect(rows(sim).map(({ attempts }) => attempts)).toEqual([1, 1]);
});

it('refuses a pin that comes behind a deletion which still waits for its worker', async () => {
  const sim = await simulate(twoRuns(), { seed: 1, calm: true });
  const [{ id }] = rows(sim);
  sim.store.post({
    id: 'first',
    runId: id,
    actor: 'retention',
    input: { kind: 'delete', by: 'retention' },
  });
  const answer = await sim.api.intake.command(snapshotWorkflow, id, { kind: 'pin' }, 'user');
  expect(answer).toEqual({ is: 'refused', reason: 'It has been deleted.' });
});

it.each(Object.keys(PLANTS))('catches the planted bug: %s', async (name) => {
  const plant = PLANTS[name];
  const base = { snapshots, earlyRelease, retention, replication }[plant.scenario ?? 'snapshots'];
  const scenario = { ...base, faults: { ...base.faults, ...plant.faults } };
  const violations = [];
  for (let seed = 1; seed <= 300 && !violations.some((text) => plant.caughtAs.test(text)); seed++) {
    const sim = await simulate(scenario, { seed, plant });
    if (sim.violations.length === 0) continue;
    violations.push(...sim.violations);
    expectSound(await simulate(scenario, { seed }));
  }
  expect(violations).toContainEqual(expect.stringMatching(plant.caughtAs));
});
