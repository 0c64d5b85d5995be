import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildConnector, Client } from 'undici';

const MAX_IDLE_PER_ORIGIN = 256;
/** Servers drop a connection that stays silent, many of them after five seconds. */
const SPARE_LIFE_MS = 4000;
const RENEW_EVERY_MS = SPARE_LIFE_MS / 2;

const CONNECT_TIMEOUT_MS = 10_000;

/** One socket at most, for one request at a time. undici cannot itself connect before a request. */
export class Connection {
  readonly client: Client;
  private socket: Socket | null = null;
  private spare: Socket | null = null;

  constructor(
    readonly origin: string,
    private readonly connector: buildConnector.connector,
    private readonly onClosed: (connection: Connection) => void,
  ) {
    this.client = new Client(origin, {
      headersTimeout: 0,
      bodyTimeout: 0,
      connect: (options, connected) => {
        const { spare } = this;
        this.spare = null;
        if (spare?.readyState !== 'open') {
          this.dial(options, connected);
          return;
        }
        spare.setTimeout(0);
        queueMicrotask(() => {
          connected(null, spare);
        });
      },
    });
  }

  get isOpen(): boolean {
    return this.socket?.readyState === 'open';
  }

  openAhead({ hostname, host, protocol, port }: URL): Promise<void> {
    const options = { hostname: hostname.replace(/^\[|\]$/g, ''), host, protocol, port };
    return new Promise((resolve) => {
      this.dial(options, (_, socket) => {
        socket?.setTimeout(SPARE_LIFE_MS, () => socket.destroy());
        socket?.on('error', () => socket.destroy()).unref();
        this.spare = socket;
        resolve();
      });
    });
  }

  destroy(): void {
    this.spare?.destroy();
    void this.client.destroy();
  }

  private dial(options: buildConnector.Options, connected: buildConnector.Callback): void {
    this.connector(options, (...answer) => {
      this.socket = answer[1];
      this.socket?.once('close', () => {
        this.onClosed(this);
      });
      connected(...answer);
    });
  }
}

/**
 * Keeps connections alive between calls. The one used last is used first.
 *
 * undici's `Pool` would dial inside a window: it opens a second connection for a call that directly
 * follows an answer, and picks a client whose socket has closed over a later one that is open.
 */
export class Connections {
  private readonly idle = new Map<string, Connection[]>();
  private readonly connector: buildConnector.connector;
  private isClosed = false;

  constructor(checksCertificates: boolean) {
    this.connector = buildConnector({
      timeout: CONNECT_TIMEOUT_MS,
      rejectUnauthorized: checksCertificates,
    });
  }

  take({ origin }: URL): Connection {
    return this.idle.get(origin)?.pop() ?? new Connection(origin, this.connector, this.forget);
  }

  giveBack(connection: Connection, isReusable: boolean): void {
    const idle = this.idle.get(connection.origin) ?? [];
    if (!isReusable || !connection.isOpen || this.isClosed || idle.length >= MAX_IDLE_PER_ORIGIN) {
      // undici is still inside the request's callback.
      queueMicrotask(() => {
        connection.destroy();
      });
      return;
    }
    idle.push(connection);
    this.idle.set(connection.origin, idle);
  }

  /** Null if one is idle already. */
  openAhead(url: URL): Promise<void> | null {
    if (this.idle.get(url.origin)?.length) return null;
    const connection = new Connection(url.origin, this.connector, this.forget);
    return connection.openAhead(url).then(() => {
      this.giveBack(connection, true);
    });
  }

  /**
   * Swaps an idle connection for a new one before the server would drop it, and sends nothing. A
   * server that hangs up after each answer is left alone: a silent connection might block it.
   */
  async keepWarm(url: URL, signal: AbortSignal): Promise<void> {
    // The pause is left to run out: aborting it would make an error inside every window.
    const isStillWanted = async (): Promise<boolean> => {
      await sleep(RENEW_EVERY_MS, null, { ref: false });
      return !signal.aborted && !this.isClosed;
    };
    if (!(await isStillWanted()) || !this.idle.has(url.origin)) return;
    do {
      const fresh = new Connection(url.origin, this.connector, this.forget);
      await fresh.openAhead(url);
      if (fresh.isOpen) this.idle.get(url.origin)?.pop()?.destroy();
      this.giveBack(fresh, true);
    } while (await isStillWanted());
  }

  close(): void {
    this.isClosed = true;
    for (const connection of [...this.idle.values()].flat()) connection.destroy();
    this.idle.clear();
  }

  private readonly forget = (connection: Connection): void => {
    const others = this.idle.get(connection.origin)?.filter((one) => one !== connection) ?? [];
    if (others.length > 0) this.idle.set(connection.origin, others);
    else this.idle.delete(connection.origin);
  };
}
