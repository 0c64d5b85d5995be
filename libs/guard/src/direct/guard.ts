import { failed } from '@app/domain/outcome.js';
import { untraced, type Call, type HookResult } from '@app/domain/ports/call.js';
import type { Guard, HoldRef, Release } from '@app/domain/ports/hold.js';
import { startTimer } from '@app/process/deadline.js';
import { verbKey, type Verb } from '@app/protocol/guard.js';

export type DirectRelease = Omit<Release, 'releasedBy' | 'owed'>;

/** A hold's verbs as the worker itself performs them. None rejects. */
export interface Verbs {
  /** `ending` aborts when the hold is released or dropped. */
  quiesce(call: Call, ending: AbortSignal): Promise<HookResult>;
  /** Checks and unquiesces. `quiescing` may not have ended yet. */
  end(quiescing: Promise<HookResult>, call: Call): Promise<DirectRelease>;
}

const NEVER_QUIESCED: Release = {
  receipt: 'never',
  releasedBy: null,
  evidence: 'assumed',
  reason: null,
  check: null,
  unquiesce: null,
  owed: null,
};

/** One verb's call, with the key, step and timeout that a guard at the site would give it. */
export function verbCall(ref: HoldRef, verb: Verb, call: Call): Call {
  const { holdId, spec, timeoutMs } = ref;
  return {
    signal: call.signal,
    key: verbKey(holdId, verb),
    deadlineMs: Math.min(call.deadlineMs, Date.now() + timeoutMs),
    context: { ...call.context, holdId, step: `${spec.name}.${verb}` },
  };
}

/** Stands in for a guard where there is none at the site: `guard: app` and `guard: none`. */
export class DirectGuard implements Guard {
  private lose!: (reason: string) => void;
  readonly lost = new Promise<string>((resolve) => (this.lose = resolve));
  private readonly ending = new AbortController();
  private deadline: NodeJS.Timeout | undefined;
  private quiescing: Promise<HookResult> | null = null;
  private releasing: Promise<Release> | null = null;

  constructor(
    private readonly ref: HoldRef,
    private readonly verbs: Verbs,
  ) {}

  quiesce(call: Call): Promise<HookResult> {
    if (this.quiescing) return this.quiescing;
    if (this.releasing) return Promise.resolve(untraced(failed('The hold is released already.')));
    const { label, maxHoldMs } = this.ref;
    this.deadline = startTimer(maxHoldMs, () => {
      this.lose(`The maxHold of ${maxHoldMs} ms on ${label} ran out.`);
    });
    return (this.quiescing = this.verbs.quiesce(
      verbCall(this.ref, 'quiesce', call),
      this.ending.signal,
    ));
  }

  release(call: Call): Promise<Release> {
    this.close();
    return (this.releasing ??= this.end(call));
  }

  close(): void {
    clearTimeout(this.deadline);
    // With no reason, Node would capture a stack for one, just before the unquiesce.
    this.ending.abort('ended');
  }

  private async end(call: Call): Promise<Release> {
    if (!this.quiescing) return NEVER_QUIESCED;
    return { releasedBy: 'request', owed: null, ...(await this.verbs.end(this.quiescing, call)) };
  }
}
