import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { unknown } from '@app/domain/outcome.js';
import { untraced, type HookResult } from '@app/domain/ports/call.js';
import { GUARD_ARGUMENTS, IDLE_LINE, LINE_FD, type GuardJob } from '@app/guard/node/job.js';
import { startDetached } from '@app/process/host/detached.js';
import { Spares, type Reusable } from '@app/process/host/spares.js';
import { Inbox } from '@app/process/inbox.js';
import { parseGuardLine, parseWorkerLine } from '@app/protocol/guard.js';

/** Later versions of Node end a line at these too. They come only in JSON, which can escape them. */
const SEPARATORS = /[\u2028\u2029]/g;
const escaped = (separator: string): string => `\\u${separator.charCodeAt(0).toString(16)}`;

/** The agent's end of the line to a guard process. */
export class GuardProcess implements Reusable {
  private readonly socket: Socket | null;
  private lines = new Inbox<string>();
  private isIdle = true;

  constructor() {
    const child = startDetached(new URL('guard-main.js', import.meta.url), {
      args: GUARD_ARGUMENTS,
      stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
    });
    child.on('error', (error) => {
      this.lines.end(new Error(`The agent cannot start a guard: ${error.message}`));
    });
    child.unref();
    const socket = child.pid === undefined ? null : child.stdio[LINE_FD];
    this.socket = socket instanceof Socket ? socket : null;
    if (!this.socket) return;

    const end = (): void => {
      this.lines.end();
    };
    createInterface({ input: this.socket })
      .on('line', (line) => {
        this.isIdle = line === IDLE_LINE;
        if (this.isIdle) end();
        else this.lines.push(line);
      })
      .on('error', end);
    this.socket.on('close', end).on('error', end);
  }

  get isReusable(): boolean {
    return this.isIdle && this.socket?.writable === true && this.socket.readable;
  }

  /** Gives what the guard says, which ends when it has exited or has nothing more to do. */
  begin(job: GuardJob): Inbox<string> {
    this.isIdle = false;
    this.lines = new Inbox();
    this.write(JSON.stringify(job));
    return this.lines;
  }

  /** Anything but a worker's line is dropped: it could be read as a job, with its own allow-lists. */
  relay(text: string): void {
    if (!/[\r\n]/.test(text) && parseWorkerLine(text)) this.write(text);
  }

  /** The guard sees the end of its input, and carries on alone. */
  stop(): void {
    this.socket?.destroy();
  }

  private write(line: string): void {
    if (this.socket?.writable) this.socket.write(`${line.replace(SEPARATORS, escaped)}\n`);
  }
}

/** The agent's guards that have no hold. */
export const spareGuards = new Spares(() => new GuardProcess());

/** Runs an unquiesce for a guard that is gone, in a process that outlives this one. */
export async function runRecovery(
  job: Omit<GuardJob, 'kind'>,
  signal?: AbortSignal,
): Promise<HookResult> {
  const recovery = new GuardProcess();
  const lines = recovery.begin({ ...job, kind: 'recovery' });
  try {
    for (let text; (text = await lines.take(signal)) !== undefined;) {
      const line = parseGuardLine(text);
      if (line?.says === 'result') return line.result;
      if (line?.says === 'unready') return untraced(unknown(line.reason));
    }
    return untraced(unknown('The process that ran the unquiesce ended without an answer.'));
  } finally {
    recovery.stop();
  }
}
