const MAX_SPARES = 8;
const KEPT_MS = 5000;

export interface Reusable {
  readonly isReusable: boolean;
  stop(): void | Promise<void>;
}

/** Idle processes, kept for a moment: starting Node costs more than most of what they do. */
export class Spares<Child extends Reusable> {
  private readonly waiting = new Map<Child, NodeJS.Timeout>();

  constructor(private readonly start: () => Child) {}

  /** The last one given back, so that those which a burst no longer needs expire. */
  take(): Child {
    for (const [spare, timer] of [...this.waiting].reverse()) {
      clearTimeout(timer);
      this.waiting.delete(spare);
      if (spare.isReusable) return spare;
    }
    return this.start();
  }

  /** For one who will `take` soon, so that Node starts meanwhile. */
  startAhead(): void {
    if (this.waiting.size === 0) void this.giveBack(this.start());
  }

  /** Resolves once the process does nothing more for its last user. */
  async giveBack(child: Child): Promise<void> {
    if (!child.isReusable || this.waiting.size >= MAX_SPARES) return child.stop();
    const expire = (): void => {
      this.waiting.delete(child);
      void child.stop();
    };
    this.waiting.set(child, setTimeout(expire, KEPT_MS).unref());
  }
}
