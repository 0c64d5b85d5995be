// One ordinary snapshot at a time: this tree, the last release and a shell script take turns.
//   node test/bench/ordinary.js [--runs 40] [--cold-runs 5]
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { cpuMs } from './cpu.js';
import { ordinaryPlan, startContender } from './ordinary-plan.js';
import { median } from './turns.js';

const count = (fallback) => ({ type: 'string', default: String(fallback) });
const { values } = parseArgs({ options: { runs: count(40), 'cold-runs': count(5) } });
const WARM_UP_RUNS = 10;
/** An agent keeps its idle processes for 5 s. */
const IDLE_MS = 6000;

async function viaService(stack) {
  const plan = ordinaryPlan(stack, 'ordinary');
  await stack.apply(plan.manifest);
  const run = async () => {
    const { phase, message } = await stack.post('/v1/snapshots?wait=60s', { plan: 'ordinary' });
    if (phase !== 'Succeeded') throw new Error(`The snapshot is ${phase}: ${message}`);
  };
  return { plan, run, agent: stack.agent };
}

async function measure(contenders, turns, pauseMs) {
  const all = Object.entries(contenders).map(([name, contender]) => ({
    ...contender,
    name,
    timesMs: [],
    cpuBeforeMs: contender.agent && cpuMs(contender.agent.pid),
  }));
  for (let turn = 0; turn < turns; turn++) {
    await sleep(pauseMs);
    for (const { run, timesMs } of all) {
      const startedMs = performance.now();
      await run();
      timesMs.push(performance.now() - startedMs);
    }
  }
  const rowOf = ({ plan, timesMs, agent, cpuBeforeMs }) => ({
    'Whole run, p50 (ms)': +median(timesMs).toFixed(1),
    'Window, p50 (ms)': +median(plan.windowsMs().slice(-turns)).toFixed(1),
    ...(agent && { "Agent's CPU (ms)": Math.round((cpuMs(agent.pid) - cpuBeforeMs) / turns) }),
  });
  return Object.fromEntries(all.map((each) => [each.name, rowOf(each)]));
}

const stacks = [await startContender('release'), await startContender('tree')];
try {
  const script = ordinaryPlan(stacks[1], 'script');
  const contenders = {
    script: { plan: script, run: script.runScript },
    release: await viaService(stacks[0]),
    tree: await viaService(stacks[1]),
  };
  await measure(contenders, WARM_UP_RUNS, 0);
  console.log('One after another');
  console.table(await measure(contenders, Number(values.runs), 0));
  console.log('On an agent that has been idle');
  console.table(await measure(contenders, Number(values['cold-runs']), IDLE_MS));
} finally {
  await Promise.all(stacks.map((stack) => stack.stop()));
}
