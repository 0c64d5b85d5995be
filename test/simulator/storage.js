import { done, failed, ok, unknown } from '../../dist/libs/domain/src/outcome.js';
import { untraced } from '../../dist/libs/domain/src/ports/call.js';
import { sealOf } from './fake-volumes.js';

/** Two hosts' disks behind one site's name, and a source that they copy. It judges nothing. */
export class Storage {
  /** The host that the site leads to, or null once the disks of both are in one. */
  host = 'A';
  sourceFiles = 20;
  /** By id: `{ runId, volume, host, files, isFinished, harm }`. */
  cuts = new Map();
  /** By run id: `{ host, seal }`. */
  seals = new Map();
  /** The ids of all cuts that there ever were, oldest first. */
  landed = [];
  /** Told of each look, and of each cut that a discard removes. */
  onLook = () => undefined;
  onRemoval = () => undefined;

  constructor(sim) {
    this.sim = sim;
  }

  #isHere = (thing) => thing !== undefined && (this.host === null || thing.host === this.host);

  #here(cutId) {
    const cut = this.cuts.get(cutId);
    return this.#isHere(cut) ? cut : undefined;
  }

  #sight({ ref, artifact }) {
    const cut = this.#here(ref.cutId);
    if (cut)
      return cut.harm === 'gutted' ? { state: 'Damaged', error: 'gutted' } : { state: 'Present' };
    return this.#isHere(artifact.detail)
      ? { state: 'Missing', error: 'gone' }
      : { state: 'Unknown', error: 'another host' };
  }

  #cut({ runId, cutId, spec }) {
    const place = { runId, volume: spec.name, host: this.host ?? 'A' };
    this.cuts.set(cutId, { ...place, files: this.sourceFiles });
    this.landed.push(cutId);
    return untraced(done);
  }

  #finish({ cutId }) {
    const cut = this.#here(cutId);
    if (!cut) return failed('there is no such cut');
    const isRival = (other) =>
      other !== cut &&
      other.isFinished &&
      ['runId', 'volume', 'host'].every((key) => other[key] === cut[key]);
    if ([...this.cuts.values()].some(isRival)) return failed('its path exists already');
    if (this.sim.fault('cut not ready', cutId)) return ok('pending');
    cut.isFinished = true;
    const { files, host } = cut;
    const contents = { files, mounts: [], storedBytes: files };
    return ok({
      location: `/backups/${cutId}`,
      bytes: files,
      detail: { host },
      warnings: [],
      contents,
    });
  }

  #discard({ runId, cutId }, finished, unlessSealed) {
    const cut = this.#here(cutId);
    if (!cut) return finished && !this.#isHere(finished.detail) ? unknown('another host') : done;
    const sealed = this.#isHere(this.seals.get(runId)) ? this.seals.get(runId).seal.cuts : [];
    if (unlessSealed && sealed.some((one) => one.cutId === cutId)) return failed('it is sealed');
    this.onRemoval(cutId, cut);
    this.cuts.delete(cutId);
    if (cut.isFinished) this.seals.delete(runId);
    return done;
  }

  /** The `Volume` port of one worker. */
  volumesFor(worker) {
    const atSite = (what, action) =>
      worker.call(what, () =>
        this.sim.fault('silent site', what) ? unknown('no answer') : action(),
      );
    return {
      prepare: (ref) =>
        atSite('prepare', () =>
          ok({ cut: () => worker.call('cut', () => this.#cut(ref)), close() {} }),
        ),
      finish: (ref) => atSite('finish', () => this.#finish(ref)),
      seal: (ref, cuts, about) =>
        atSite('seal', () => {
          const cut = this.#here(ref.cutId);
          if (!cut) return failed('there is no such cut');
          this.seals.set(ref.runId, { host: cut.host, seal: sealOf(ref, cuts, about) });
          return done;
        }),
      mark: () => atSite('mark', () => done),
      findSealed: ({ runId }) =>
        atSite('find', () =>
          ok(this.#isHere(this.seals.get(runId)) ? this.seals.get(runId).seal : null),
        ),
      discard: (ref, _wasAsked, _call, finished, terms) =>
        atSite('discard', () => this.#discard(ref, finished, terms?.unlessSealed)),
      inspect: (cuts, call) =>
        atSite('inspect', () => {
          if (this.sim.fault('silent look')) return unknown('no answer');
          this.onLook(cuts, call);
          return ok(cuts.map((cut) => this.#sight(cut)));
        }),
      verify: ({ cutId }) =>
        atSite('verify', () => {
          const cut = this.#here(cutId);
          if (!cut) return unknown('it is not there');
          return cut.harm ? failed('a file does not match its checksum') : done;
        }),
    };
  }
}
