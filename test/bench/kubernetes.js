// The window over many pods, against running the same hooks by one exec after another.
// Usage: test/testbed/testbed run node test/bench/kubernetes.js [PODS] [ROUNDS]
import { Writable } from 'node:stream';
import { Exec, KubeConfig } from '@kubernetes/client-node';
import { TEST_BED } from '../cluster/support/bed.js';
import { serveVolumes } from '../cluster/support/gate.js';
import { container, newNamespace, veleroAnnotations } from '../cluster/support/namespace.js';
import { startStack } from '../support/stack.js';
import { median } from './turns.js';

if (!TEST_BED.met) throw new Error('Run this inside the test bed: see its first lines.');

const [podCount, rounds] = [Number(process.argv[2] ?? 20), Number(process.argv[3] ?? 7)];
const PRE = ['sh', '-c', 'echo pre >>/data/log'];
const POST = ['sh', '-c', 'echo post >>/data/log'];
const pods = Array.from({ length: podCount }, (_, index) => `pod-${index}`);

const config = new KubeConfig();
config.loadFromFile(process.env.KUBECONFIG);
const nowhere = () => new Writable({ write: (_chunk, _encoding, done) => done() });

function execOnce(namespace, pod, command) {
  return new Promise((resolve, reject) => {
    const ended = ({ status, message }) =>
      status === 'Success' ? resolve() : reject(new Error(message));
    new Exec(config)
      .exec(namespace, pod, 'main', command, nowhere(), nowhere(), null, false, ended)
      .catch(reject);
  });
}

async function oneAfterAnother(namespace, cutUrl) {
  const startMs = performance.now();
  for (const pod of pods) await execOnce(namespace, pod, PRE);
  await fetch(cutUrl, { method: 'POST' });
  for (const pod of pods) await execOnce(namespace, pod, POST);
  return performance.now() - startMs;
}

const [stack, provider] = [await startStack({ agent: false }), await serveVolumes()];
let ns;
try {
  ns = await newNamespace(stack);
  const annotations = veleroAnnotations({ pre: { command: PRE }, post: { command: POST } });
  const labels = { app: 'bench' };
  const ledgers = await Promise.all(
    pods.map((pod) => ns.pod(pod, { labels, annotations, containers: [container('main')] })),
  );
  // The cut takes no time on either side, so that only the hooks are compared.
  const { volumes } = provider.volume();
  await ns.plan('bench', {
    holds: [{ name: 'pods', velero: {}, target: { selector: { matchLabels: labels } } }],
    volumes,
  });

  const [windows, wholes, serial] = [[], [], []];
  for (let round = 0; round < rounds; round++) {
    const startMs = performance.now();
    const snapshot = await ns.snapshot('bench');
    if (snapshot.phase !== 'Succeeded') throw new Error(snapshot.message);
    wholes.push(performance.now() - startMs);
    windows.push(snapshot.heldMs);
    serial.push(await oneAfterAnother(ns.name, volumes[0].http.cut));
  }
  if (ledgers.some((ledger) => ledger.log().join('') !== 'prepost'.repeat(2 * rounds))) {
    throw new Error('A pod did not see each hook once in each round.');
  }

  console.log(`${podCount} pods, p50 of ${rounds} rounds`);
  const rows = {
    'one exec after another': serial,
    'Stillpoint, window': windows,
    'Stillpoint, whole run': wholes,
  };
  for (const [name, times] of Object.entries(rows)) {
    const ratio = (median(times) / median(serial)).toFixed(3);
    console.log(`${name.padEnd(26)}${median(times).toFixed(0).padStart(6)} ms  ${ratio} times`);
  }
} finally {
  provider.stop();
  await stack.stop();
  await ns?.remove();
}
