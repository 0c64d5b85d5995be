/** Finding the snapshots that an import was pointed at. */
import type { FoundCopy } from '@app/domain/catalog/imports.js';
import { ok, type Outcome } from '@app/domain/outcome.js';
import type { Call } from '@app/domain/ports/call.js';
import type { Described } from '@app/domain/ports/descriptions.js';
import type { RepositoryOutcome } from '@app/domain/ports/repository.js';
import { DEFAULT_SITE } from '@app/domain/specs/site.js';
import type { DriverPorts } from '../ports.js';
import { findRepository, noted, open, recordFinding } from '../repository/access.js';

export type Sighted = {
  readonly id: string;
  readonly namespace: string;
  readonly plan: string;
  readonly copy: FoundCopy;
  /** Null where all of them lie in the one place. */
  readonly volumes: readonly string[] | null;
  /** In a repository this takes a second, so it is asked only when needed. */
  describe(): Promise<Outcome<Described>>;
};

export type Unreadable = { readonly id: string; readonly error: string };

export type Source = { readonly sighted: Sighted[]; readonly unreadable: Unreadable[] };

export async function inRepository(
  ports: DriverPorts,
  name: string,
  site: string | null,
  call: Call,
): Promise<RepositoryOutcome<Source>> {
  const found = await findRepository(ports, name, { site, orElse: DEFAULT_SITE });
  if (found.is !== 'ok') return found;
  const opened = await open(ports, found.value, false, call);
  if (opened.is === 'unknown' && site === null) {
    const fix = `If the host of "${found.value.site}" is lost, name another agent with --site.`;
    return { ...opened, reason: `${opened.reason.replace(/\.$/, '')}. ${fix}` };
  }
  if (opened.is !== 'ok') return opened;
  const repository = opened.value;
  const { identity } = repository;
  const listed = await ports.repositories.list(repository, null, call);
  await noted(ports, repository, 'reading', listed, call);
  if (listed.is !== 'ok') return listed;
  await recordFinding(ports, repository, { is: 'rerouted', site: repository.site });

  const sighted = listed.value.map(
    ({ snapshot: id, namespace, plan, marks, volumes }): Sighted => ({
      ...{ id, namespace, plan, volumes },
      copy: { repository: name, identity, marks },
      async describe() {
        const content = await ports.repositories.describe(repository, id, call);
        return content.is === 'ok' ? ports.descriptions.parse(content.value) : content;
      },
    }),
  );
  return ok({ sighted, unreadable: [] });
}

export async function inFolder(
  { descriptions }: DriverPorts,
  path: string,
  site: string | null,
  call: Call,
): Promise<Outcome<Source>> {
  const folders = await descriptions.find(site ?? DEFAULT_SITE, path, call);
  if (folders.is !== 'ok') return folders;
  const source: Source = { sighted: [], unreadable: [] };
  for (const folder of folders.value) {
    const read = await descriptions.read(folder, call);
    if (read.is !== 'ok') {
      source.unreadable.push({ id: folder.id, error: read.reason });
      continue;
    }
    const { id, request, here, marks } = read.value;
    const cuts = read.value.cuts.filter(({ spec }) => here.includes(spec.name));
    source.sighted.push({
      ...{ id, namespace: request.namespace, plan: request.plan, volumes: null },
      copy: { repository: null, cuts, marks },
      describe: () => Promise.resolve(read),
    });
  }
  return ok(source);
}
