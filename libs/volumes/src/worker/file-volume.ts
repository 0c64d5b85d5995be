import { dirname, join } from 'node:path';
import type { Json } from '@app/domain/json.js';
import { done, failed, ok, unknown, type Failure, type Outcome } from '@app/domain/outcome.js';
import type { Artifact } from '@app/domain/ports/artifact.js';
import type { Call } from '@app/domain/ports/call.js';
import type { Cut, Volume, VolumeRef } from '@app/domain/ports/volume.js';
import { frozenPathOf, type HoldSpec } from '@app/domain/specs/hold.js';
import type { VolumeMethod, VolumeSpec } from '@app/domain/specs/volume.js';
import { jsonObjectSchema } from '@app/protocol/agent/shapes.js';
import { inventoryName } from '@app/protocol/agent/snapshot-files.js';
import * as wire from '@app/protocol/agent/volumes.js';
import { filePage } from '@app/protocol/files.js';
import { z, type ZodType } from 'zod';
import { agentAt, agentOf, ask, lacksService, NOTHING } from './agent.js';
import { prepareFileCut, type CutOrder } from './file-cut.js';
import { abandonAt, restoreAnswer, restoreOutcome } from './file-restore.js';
import type { VolumePorts } from './provider.js';
import { deleteStored, inspectStored } from './stored-cuts.js';
import { readSeal } from './sealed.js';

type Method = VolumeMethod & { readonly to: string };
type Ref = VolumeRef<Method>;

/** An artifact's `detail`, which events keep. */
const detail = wire.finished.pick({ inventory: true, laid: true, destination: true });

export const placeOf = ({ runId, cutId, spec }: Ref): wire.CutPlace => ({
  to: spec.method.to,
  runId,
  cutId,
  volume: spec.name,
});

const storedAs = (ref: Ref, artifact: Artifact): { place: wire.CutPlace; sha256: string } => ({
  place: placeOf(ref),
  sha256: detail.parse(artifact.detail).inventory.sha256,
});

const cannotPick = ({ spec }: Ref): Failure =>
  failed(`The agent of site "${spec.site}" is too old to list or pick files. Upgrade it.`);

const storedCut = (ref: Ref, artifact: Artifact): wire.StoredCut => ({
  place: placeOf(ref),
  destination: detail.safeParse(artifact.detail).data?.destination ?? null,
});

type Ordering<Own extends Method> = (
  ref: VolumeRef<Own>,
  holds: readonly HoldSpec[],
  call: Call,
) => CutOrder | Promise<CutOrder>;

/** What a kind adds to the request for its cut. `protecting` are the holds that protect it. */
type CutOf<Own extends Method> = (
  spec: VolumeSpec<Own>,
  protecting: readonly HoldSpec[],
) => Pick<wire.CutRequest, 'source' | 'copy'>;

function cutRequest<Own extends Method>(
  ref: VolumeRef<Own>,
  holds: readonly HoldSpec[],
  cutOf: CutOf<Own>,
): wire.CutRequest {
  const { name, site } = ref.spec;
  const frozen = holds.flatMap((hold) =>
    hold.site === site ? (frozenPathOf(hold.method) ?? []) : [],
  );
  const protecting = holds.filter(({ volumes }) => volumes.includes(name));
  const { source, copy } = cutOf(ref.spec, protecting);
  return { place: placeOf(ref), source, frozen, copy };
}

/** For a kind that cuts a directory. */
export const directoryCut =
  <Own extends Method>(cutOf: CutOf<Own>): Ordering<Own> =>
  (ref, holds) => {
    const request = cutRequest(ref, holds, cutOf);
    return {
      service: 'volume.cut',
      request,
      revise(surveyed) {
        const writers = cutRequest(ref, surveyed, cutOf).copy?.writers;
        return writers && writers !== request.copy?.writers ? { writers } : null;
      },
    };
  };

function listed({ ref, artifact }: Cut, sealed: Ref): wire.ListedVolume {
  const { name, site, method } = ref.spec;
  const { location, bytes } = artifact;
  const isBeside =
    site === sealed.spec.site && dirname(location) === join(sealed.spec.method.to, sealed.runId);
  const inventory = isBeside ? detail.safeParse(artifact.detail).data?.inventory : undefined;
  const checksums = inventory
    ? { file: inventoryName(name), files: inventory.files, sha256: inventory.sha256 }
    : null;
  return { name, kind: method.kind, site, cutId: ref.cutId, location, bytes, checksums };
}

/** The kinds that keep files leave a plain directory on an agent's host, and differ only in the cut. */
export function fileVolume<Own extends Method>(
  { sites }: VolumePorts,
  order: Ordering<Own>,
): Volume<Own> {
  async function tell<Answer>(
    ref: Ref,
    verb: string,
    request: Json,
    answer: ZodType<Answer>,
    call: Call,
  ): Promise<Outcome<Answer>> {
    return ask(await agentOf(sites, ref, call), `volume.${verb}`, request, answer, call);
  }

  return {
    prepare: async (ref, held, call) =>
      prepareFileCut(
        await agentOf(sites, ref, call),
        await order(
          ref,
          held.map(({ spec }) => spec),
          call,
        ),
        call,
      ),

    async finish(ref, owed, call) {
      const { name, site, method } = ref.spec;
      const request: wire.FinishRequest = {
        kind: method.kind,
        place: placeOf(ref),
        owed: owed.filter((files) => files.site === site),
      };
      const finished = await tell(ref, 'finish', request, wire.finished, call);
      if (finished.is !== 'ok') return finished;
      const { inventory, laid, warnings, destination, contents } = finished.value;
      const location = join(method.to, ref.runId, name);
      return ok({
        location,
        bytes: inventory.bytes,
        detail: { inventory, laid, ...(destination && { destination }) },
        warnings,
        ...(contents && { contents }),
      });
    },

    seal(ref, cuts, about, call) {
      const own = cuts.find((cut) => cut.ref.cutId === ref.cutId);
      const request: wire.SealRequest = {
        place: placeOf(ref),
        snapshot: about,
        volumes: cuts.map((cut) => listed(cut, ref)),
        laid: detail.parse(own?.artifact.detail).laid,
      };
      return tell(ref, 'seal', request, NOTHING, call);
    },

    mark: (ref, marks, call) => tell(ref, 'mark', { place: placeOf(ref), marks }, NOTHING, call),

    async findSealed(ref, call) {
      const request = { place: placeOf(ref) };
      const found = await tell(ref, 'findSealed', request, jsonObjectSchema.nullable(), call);
      // An agent of the first release cannot look, and must still be able to take snapshots.
      if (lacksService(found)) return ok(null);
      if (found.is !== 'ok') return found;
      return found.value ? readSeal(join(ref.spec.method.to, ref.runId), found.value) : ok(null);
    },

    async inspect(cuts, call) {
      const [first] = cuts;
      if (!first) return ok([]);
      const stored = cuts.map(({ ref, artifact }) => storedCut(ref, artifact));
      return inspectStored(await agentOf(sites, first.ref, call), stored, call);
    },

    async discard(ref, wasAsked, call, finished, terms) {
      if (finished) {
        const request = { kind: ref.spec.method.kind, ...storedCut(ref, finished), ...terms };
        return deleteStored(await agentOf(sites, ref, call), request, call);
      }
      // A pre-copy that was refused for want of an agent has left nothing.
      if (!wasAsked && (await sites.find(ref.spec.site))?.kind !== 'agent') return done;
      const request: wire.DiscardRequest = {
        kind: ref.spec.method.kind,
        place: placeOf(ref),
        wasAsked,
        ...terms,
      };
      return tell(ref, 'discard', request, NOTHING, call);
    },

    async list(ref, artifact, query, call) {
      const page = await tell(ref, 'list', { ...storedAs(ref, artifact), query }, filePage, call);
      return lacksService(page) ? cannotPick(ref) : page;
    },

    async verify(ref, artifact, call) {
      const found = await tell(ref, 'verify', storedAs(ref, artifact), wire.problems, call);
      // Only a finding counts against the data. A refusal to look does not.
      if (found.is !== 'ok') return unknown(found.reason);
      return found.value.length === 0 ? done : failed(`${found.value.join('; ')}.`);
    },

    async restore(ref, artifact, to, call, { others = [], force = false, include, becomes } = {}) {
      const { site, method } = ref.spec;
      if (!('path' in to) || (to.site ?? site) !== site) {
        return failed(`A ${method.kind} volume is restored to a path on its own site, "${site}".`);
      }
      const request = {
        ...storedAs(ref, artifact),
        path: to.path,
        key: call.key,
        others,
        force,
        ...(becomes && { becomes }),
      };
      const answer = await (include
        ? tell(ref, 'restorePart', { ...request, include }, restoreAnswer, call)
        : tell(ref, 'restore', request, restoreAnswer, call));
      return lacksService(answer) ? cannotPick(ref) : restoreOutcome(answer, to.path, force);
    },

    async abandonRestore(ref, to, call) {
      if (!('path' in to)) return ok({ isLanding: false, warnings: [] });
      return abandonAt(await agentAt(sites, ref, to.site, call), to.path, call);
    },

    restoreScratch: (ref, artifact, call) =>
      tell(ref, 'restoreScratch', { ...storedAs(ref, artifact), key: call.key }, z.string(), call),

    dropScratch: (ref, call) => tell(ref, 'dropScratch', { place: placeOf(ref) }, NOTHING, call),
  };
}
