import { messageOf } from '@app/domain/outcome.js';
import { MAX_LOG_BYTES, NO_TRACE, type Call, type HookResult } from '@app/domain/ports/call.js';
import type { Http, HttpRequest } from '@app/domain/ports/http.js';
import { byDeadline, startTimer } from '@app/process/deadline.js';
import { timeLeftMs } from '@app/process/environment.js';
import { OutputTail, parseOutput } from '@app/process/output.js';
import type { Dispatcher } from 'undici';
import { Connections } from './connections.js';

/** The status is the answer. A body longer than this is not read to its end. */
const MAX_BODY_BYTES = 16 * MAX_LOG_BYTES;

/** The URL without its credentials and query, either of which may be a secret. */
export function publicUrl(url: string): string {
  const parsed = URL.parse(url);
  return parsed ? `${parsed.protocol}//${parsed.host}${parsed.pathname}` : 'an invalid URL';
}

function parseUrl(text: string): URL | null {
  const url = URL.parse(text);
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : null;
}

function headersFor(url: URL, request: HttpRequest, key: string): Record<string, string> {
  const headers: Record<string, string> = { 'user-agent': 'stillpoint' };
  if (request.method === 'POST') headers['content-type'] = 'application/json';
  if (url.username !== '' || url.password !== '') {
    const login = decodeURIComponent(`${url.username}:${url.password}`);
    headers.authorization = `Basic ${Buffer.from(login).toString('base64')}`;
  }
  for (const [name, value] of Object.entries(request.headers)) headers[name.toLowerCase()] = value;
  headers['idempotency-key'] = key;
  return headers;
}

/** One request, from dispatch to its result. */
class Exchange implements Dispatcher.DispatchHandler {
  private readonly startedMs = performance.now();
  private readonly timer: NodeJS.Timeout;
  private status: number | null = null;
  private body: OutputTail | null = null;
  private bodyBytes = 0;
  private isOver = false;
  /** By undici, before anything was sent: a header is not valid. */
  private wasRejected = false;

  constructor(
    private readonly request: HttpRequest,
    private readonly signal: AbortSignal,
    timeoutMs: number,
    private readonly onOver: (result: HookResult, isReusable: boolean) => void,
  ) {
    this.timer = startTimer(timeoutMs, () => {
      this.finish(`timed out after ${timeoutMs} ms`, true);
    });
    signal.addEventListener('abort', this);
  }

  handleEvent(): void {
    this.finish('was abandoned');
  }

  onRequestStart(): void {
    // Its presence tells undici which generation of handler this is.
  }

  onResponseStart(_: unknown, status: number): void {
    if (status >= 200) this.status = status;
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    (this.body ??= new OutputTail()).stderr(chunk);
    this.bodyBytes += chunk.length;
    if (this.bodyBytes > MAX_BODY_BYTES) this.finish('sent too much');
  }

  onResponseEnd(): void {
    this.finish(null);
  }

  onResponseError(_: unknown, error: Error & { code?: string }): void {
    this.wasRejected = error.code === 'UND_ERR_INVALID_ARG';
    this.finish(`${this.wasRejected ? 'was not sent' : 'got no answer'}: ${messageOf(error)}`);
  }

  private finish(trouble: string | null, timedOut = false): void {
    if (this.isOver) return;
    this.isOver = true;
    clearTimeout(this.timer);
    this.signal.removeEventListener('abort', this);
    this.onOver(this.result(trouble, timedOut), trouble === null);
  }

  private result(trouble: string | null, timedOut: boolean): HookResult {
    const { status } = this;
    const log = this.body?.finish().log ?? '';
    const trace = {
      exitCode: null,
      httpStatus: status,
      timedOut,
      durationMs: performance.now() - this.startedMs,
      output: this.bodyBytes <= MAX_LOG_BYTES ? parseOutput(log) : null,
      log,
    };
    // An application may send its status first and do the work after, so only a whole answer counts.
    const isAnswered = status !== null && (trouble === null || this.bodyBytes > MAX_BODY_BYTES);
    if (isAnswered && status < 300) return { is: 'ok', ...trace };

    const what = `${this.request.method} ${publicUrl(this.request.url)}`;
    if (!isAnswered)
      return {
        is: this.wasRejected ? 'failed' : 'unknown',
        reason: `${what} ${trouble ?? 'failed'}`,
        ...trace,
      };
    const hint = status < 400 ? '; redirects are not followed, so use the final URL' : '';
    return { is: 'failed', reason: `${what} answered ${status}${hint}`, ...trace };
  }
}

export function createHttp({ checksCertificates = true } = {}): Http & { close(): void } {
  const connections = new Connections(checksCertificates);

  function send(url: URL, request: HttpRequest, call: Call): Promise<HookResult> {
    const { method, fields } = request;
    const timeoutMs = timeLeftMs(call);
    const deadline = new Date(call.deadlineMs).toISOString();
    const options = {
      method,
      path: url.pathname + url.search,
      headers: headersFor(url, request, call.key),
      body:
        method === 'GET'
          ? null
          : JSON.stringify({ timeoutMs, deadline, ...call.context, ...fields }),
    };
    return new Promise((resolve) => {
      const connection = connections.take(url);
      const exchange = new Exchange(request, call.signal, timeoutMs, (result, isReusable) => {
        connections.giveBack(connection, isReusable);
        resolve(result);
      });
      connection.client.dispatch(options, exchange);
    });
  }

  const refuse = (reason: string): Promise<HookResult> =>
    Promise.resolve({ ...NO_TRACE, is: 'failed', reason });

  return {
    call(request, call) {
      const url = parseUrl(request.url);
      if (!url) return refuse('The URL is not valid. Write it as http://HOST/PATH or https://….');
      if (call.signal.aborted) return refuse('The request was abandoned before it was sent.');
      try {
        return send(url, request, call);
      } catch {
        return refuse(`The credentials for ${publicUrl(request.url)} are not percent-encoded.`);
      }
    },

    async connect(text, call) {
      const url = parseUrl(text);
      const opening = url && connections.openAhead(url);
      if (opening) await byDeadline(call, opening);
    },

    keepWarm(text, signal) {
      const url = parseUrl(text);
      if (url) void connections.keepWarm(url, signal);
    },

    close() {
      connections.close();
    },
  };
}
