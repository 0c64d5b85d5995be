// A `dump` volume against the bare dump program, the agent's memory, and what restic adds for a second dump.
// Usage: node test/bench/dump.js [--megabytes 1000] [--rounds 3] [--engine mariadb|postgres] [--load]
// With --load, each form of MariaDB's dump is also loaded again, which takes minutes.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { signalAtDeath } from '../support/janitor.js';
import { startStack } from '../support/stack.js';
import { highest, peakText, withPeak } from './memory.js';
import { carryOut, median } from './turns.js';

const { values: flags } = parseArgs({
  options: {
    megabytes: { type: 'string', default: '1000' },
    rounds: { type: 'string', default: '3' },
    engine: { type: 'string', default: 'mariadb' },
    load: { type: 'boolean', default: false },
  },
});

const ROW_BYTES = 520;
const rows = Math.round((Number(flags.megabytes) * 1e6) / ROW_BYTES);
const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin`, RESTIC_PASSWORD: 'bench' };
const run = (program, args, options) =>
  execFileSync(program, args, { env, encoding: 'utf8', stdio: 'pipe', ...options });
const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

/** Text that differs from row to row, and so never deduplicates within one dump. */
const noteOf = (id) =>
  `concat(${Array.from({ length: 15 }, (_, part) => `md5(concat(${id}, '-${part}'))`)})`;

async function timed(program, args, stdio) {
  const startedMs = performance.now();
  const [code] = await once(spawn(program, args, { env, stdio }), 'exit');
  if (code !== 0) throw new Error(`${program} exited with code ${code}.`);
  return performance.now() - startedMs;
}

async function startMariadb(stack) {
  const [data, socket] = [stack.dir('mariadb'), join(stack.root, 'mariadb.sock')];
  const own = ['--no-defaults', `--user=${userInfo().username}`, `--datadir=${data}`];
  run('mariadb-install-db', [...own, '--auth-root-authentication-method=normal', '--skip-test-db']);
  const server = spawn('mariadbd', [...own, `--socket=${socket}`, '--skip-networking'], {
    env,
    stdio: 'ignore',
  });
  const exited = once(server, 'exit');
  signalAtDeath(server.pid, 'SIGKILL', exited);
  while (!fs.existsSync(socket) && server.exitCode === null) await sleep(100);

  const login = ['--no-defaults', `--socket=${socket}`, '--user=root'];
  const sql = (text) => run('mariadb', [...login, '-e', text]);
  sql('CREATE DATABASE shop; CREATE TABLE shop.orders (id int PRIMARY KEY, total int, note text)');
  const mysql = { url: `mysql://root@localhost/shop?socketPath=${socket}` };
  const bare = ['mariadb-dump', ...login, '--single-transaction', '--databases', 'shop'];
  return {
    table: 'shop.orders',
    sql,
    insert: (from, to) =>
      sql(
        `INSERT INTO shop.orders SELECT seq, seq % 997, ${noteOf('seq')} FROM shop.seq_${from}_to_${to}`,
      ),
    forms: {
      'row by row': {
        dump: { mysql },
        bare: [...bare, '--skip-extended-insert', '--no-autocommit'],
      },
      extendedInsert: { dump: { mysql: { ...mysql, extendedInsert: true } }, bare },
    },
    load: (location) =>
      timed('mariadb', login, [fs.openSync(join(location, 'data.sql')), 'ignore', 'inherit']),
    stop: () => (server.kill('SIGKILL'), exited),
  };
}

/** A database of its own, on the server that the service uses. */
function startPostgres(stack) {
  run('psql', [stack.env.DATABASE_URL, '-c', 'CREATE DATABASE shop']);
  const url = stack.env.DATABASE_URL.replace(/\/[^/?]*(?=\?|$)/, '/shop');
  const sql = (text) => run('psql', [url, '-c', text]);
  sql('CREATE TABLE orders (id int PRIMARY KEY, total int, note text)');
  stack.secret('shop', url);
  return {
    table: 'orders',
    sql,
    insert: (from, to) =>
      sql(
        `INSERT INTO orders SELECT n, n % 997, ${noteOf('n')} FROM generate_series(${from}, ${to}) n`,
      ),
    forms: { plain: { dump: { postgres: { url: { secret: 'shop' } } }, bare: ['pg_dump', url] } },
  };
}

async function takeDump(stack, dump) {
  const to = join(stack.root, 'dumps');
  fs.rmSync(to, { recursive: true, force: true });
  await stack.applyPlan('shop', { volumes: [{ name: 'db', dump: { ...dump, to } }] });
  const [snapshot, peak] = await withPeak(stack.agent.pid, () =>
    carryOut(stack, 'snapshots', { plan: 'shop' }),
  );
  const totalMs = Date.parse(snapshot.finishedAt) - Date.parse(snapshot.createdAt);
  return { ...snapshot.volumes[0], totalMs, peak };
}

async function bareMs(stack, [program, ...args]) {
  const path = join(stack.root, 'bare.sql');
  const fd = fs.openSync(path, 'w');
  const ms = await timed(program, args, ['ignore', fd, 'inherit']);
  fs.closeSync(fd);
  fs.rmSync(path);
  return ms;
}

async function compareTimes(stack, { dump, bare }) {
  const [theirs, ours] = [[], []];
  for (let round = 0; round < Number(flags.rounds); round++) {
    theirs.push(await bareMs(stack, bare));
    ours.push(await takeDump(stack, dump));
  }
  const times = ours.map(({ totalMs }) => totalMs);
  const shown = (values) => `${median(values).toFixed(0)} ms (${values.map(Math.round).join(' ')})`;
  console.log(
    `  ${megabytes(ours[0].bytes)}; bare, with no fsync: ${shown(theirs)}; whole run: ${shown(times)}`,
  );
  console.log(
    `  whole run / bare = ${(median(times) / median(theirs)).toFixed(2)} (target: at most 1.2)`,
  );
  const peak = highest(ours.map((one) => one.peak));
  console.log(`  the agent and its children peak at ${peakText(peak)}; target: under 256`);
  return ours.at(-1);
}

let days = 0;

/** The oldest hundredth goes, as much is added, and five rows here and there change in length. */
function liveADay({ table, sql, insert }) {
  const share = Math.ceil(rows / 100);
  days++;
  sql(`DELETE FROM ${table} WHERE id <= ${days * share}`);
  insert(rows + (days - 1) * share + 1, rows + days * share);
  sql(
    `UPDATE ${table} SET total = total * 10 + 1 WHERE id % ${Math.ceil(rows / 5)} = ${Math.ceil(rows / 10)}`,
  );
}

async function compareUploads(stack, server, { dump }, first) {
  const repository = join(stack.root, 'repository');
  const restic = (args, cwd) => run('restic', ['--no-cache', '-r', repository, ...args], { cwd });
  const added = ({ location }) =>
    JSON.parse(
      restic(['backup', '--json', '--quiet', '--compression=off', '.'], location)
        .trim()
        .split('\n')
        .at(-1),
    ).data_added;
  restic(['init']);
  const whole = added(first);
  liveADay(server);
  const second = await takeDump(stack, dump);
  const more = added(second);
  console.log(
    `  restic adds ${megabytes(more)} for the next dump: ${((100 * more) / whole).toFixed(1)}% of the first`,
  );
  fs.rmSync(repository, { recursive: true });
  return second;
}

const stack = await startStack();
let server;
try {
  server = await { mariadb: startMariadb, postgres: startPostgres }[flags.engine](stack);
  server.insert(1, rows);
  for (const [name, form] of Object.entries(server.forms)) {
    console.log(
      `${flags.engine}, ${name}: ${rows} rows; median of ${flags.rounds} rounds, then each`,
    );
    const { location } = await compareUploads(stack, server, form, await compareTimes(stack, form));
    if (flags.load && server.load)
      console.log(`  loading it takes ${(await server.load(location)).toFixed(0)} ms`);
  }
} finally {
  await server?.stop?.();
  await stack.stop();
}
