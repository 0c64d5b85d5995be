import { trueTimeOf } from './time.js';

/** Holds every deletion to promise 7, from what the storage really had. */
export class RetentionJudge {
  deletions = 0;
  /** By run id: the ids of its accepted cuts. */
  #cutIds = new Map();
  /** By run id: when a verification condemned it. */
  #condemnedAtMs = new Map();
  /** Runs whose data somebody has asked to be rid of. */
  #unwanted = new Set();
  /** `{ covered, good }`: the runs that one look asked about, and those that were good then. */
  #looks = [];
  /** Runs that were cut before the source was emptied, and those that the log has had cause to doubt. */
  #hadFiles = new Set();
  #doubted = new Set();

  constructor(sim, storage, retain) {
    Object.assign(this, { sim, storage, retain });
    storage.onLook = (cuts, { signal }) => {
      const covered = new Set(cuts.map(({ ref }) => ref.runId));
      this.#looks.push({ covered, good: this.#good(sim.begunAtMs.get(signal) ?? 0) });
    };
    storage.onRemoval = (cutId, { runId }) => {
      const isSealed = storage.seals.get(runId)?.seal.cuts.some((cut) => cut.cutId === cutId);
      if (isSealed && !this.#unwanted.has(runId))
        sim.violated(`P7: the sealed cut ${cutId} was removed, and nobody had asked for that.`);
    };
    sim.onEvent((event, append) => this.#judge(event, append));
  }

  /** An older log has forgotten the verdicts since. */
  onRewind() {
    this.#condemnedAtMs.clear();
    for (const [id, { events }] of this.sim.store.streams)
      if (events.some(({ type }) => type === 'SnapshotSealed' || type === 'SnapshotAdopted'))
        this.#rereadCuts(id);
  }

  /** A run that this log has sealed means this log's cuts, whatever another log made of it. */
  #rereadCuts(runId) {
    for (const event of this.sim.store.streams.get(runId).events) this.#noteCuts(runId, event);
  }

  #noteCuts(runId, { type, data }) {
    if (type === 'AttemptStarted') this.#cutIds.set(runId, data.cutIds);
    if (type === 'SnapshotAdopted')
      this.#cutIds.set(
        runId,
        data.cuts.map(({ cutId }) => cutId),
      );
  }

  #orderOf = (runId) => this.storage.landed.indexOf(this.#cutIds.get(runId)[0]);

  #row = (runId) => this.sim.store.streams.get(runId)?.view.row;

  isWhole(runId) {
    const cuts = this.#cutIds.get(runId)?.map((cutId) => this.storage.cuts.get(cutId));
    return cuts?.every((cut) => cut?.isFinished && cut.harm !== 'gutted') ?? false;
  }

  /** Rot counts once a verification has shown it, since a prune reads no content. */
  #good(knownByMs) {
    return [...this.#cutIds.keys()]
      .filter((id) => this.isWhole(id) && !(this.#condemnedAtMs.get(id) < knownByMs))
      .map((id) => ({ id, order: this.#orderOf(id), atMs: trueTimeOf(this.#row(id)?.cutAt) }));
  }

  #mayGo(runId, { cutAt }, good) {
    const newer = good.filter(({ order }) => order > this.#orderOf(runId));
    const isOld = ({ atMs }) => atMs - trueTimeOf(cutAt) >= this.retain.withinMs - 1;
    return (
      newer.length >= Math.max(this.retain.last, 1) && (!this.retain.withinMs || newer.some(isOld))
    );
  }

  #judgePruning(runId, row) {
    if (!this.isWhole(runId)) return;
    this.deletions++;
    const moments = this.#looks.filter(({ covered }) => covered.has(runId)).map(({ good }) => good);
    if (![...moments, this.#good(0)].some((good) => this.#mayGo(runId, row, good)))
      this.sim.violated(
        `P7: ${runId} is pruned, and leaves fewer good snapshots than the rules ask for.`,
      );

    const hasFiles = (id) => this.storage.cuts.get(this.#cutIds.get(id)[0]).files > 0;
    const isLater = (id) => this.#orderOf(id) > this.#orderOf(runId);
    const everHadFiles = [...this.#cutIds.keys()]
      .filter(isLater)
      .some((id) => this.#hadFiles.has(id));
    if (
      hasFiles(runId) &&
      row.copies[0].error === null &&
      !this.#doubted.has(runId) &&
      !everHadFiles
    )
      this.sim.violated(
        `P7: ${runId} is pruned, and is the last from before the source was emptied.`,
      );
  }

  #judge({ type, data }, { streamId, kind, view }) {
    if (kind !== 'snapshot') return;
    this.#noteCuts(streamId, { type, data });
    if (type === 'SnapshotSealed') this.#rereadCuts(streamId);
    if (type === 'VolumeFinished' && this.storage.cuts.get(data.cutId)?.files !== 0)
      this.#hadFiles.add(streamId);
    if (type === 'CopyChecked' && /Missing|Damaged/.test(data.state)) this.#doubted.add(streamId);
    if (type === 'VerificationEnded' && data.damaged) {
      this.#condemnedAtMs.set(streamId, this.sim.time.nowMs);
      this.#doubted.add(streamId);
    }
    if (type === 'DeletionRequested' || type === 'FinishFailed') this.#unwanted.add(streamId);
    if (type === 'DeletionRequested' && data.by === 'retention')
      this.#judgePruning(streamId, view.row);
    if (type === 'SnapshotDeleted' && view.row.copies.length > 0) {
      const left = this.#cutIds.get(streamId).find((cutId) => this.storage.cuts.has(cutId));
      if (left)
        this.sim.violated(`P7: ${streamId} is shown as Deleted, and ${left} is still there.`);
    }
  }
}
