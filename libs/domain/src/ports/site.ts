import type { Json, JsonObject } from '../json.js';
import type { Outcome } from '../outcome.js';
import type { Action } from '../specs/hook.js';
import type { ContainerTarget, Target, TargetSpec } from '../specs/target.js';
import type { Call, HookResult } from './call.js';

export type Resolution = {
  /** In a stable order. Never empty: no live match is a failure. */
  readonly targets: readonly Target[];
  /** Says, for example, which finished pods were skipped. */
  readonly warnings: readonly string[];
};

export type HookRequest = {
  readonly target: Target;
  readonly action: Action;
  /** Added to a command's environment, such as `STILLPOINT_CUT_ID`. */
  readonly variables: Readonly<Record<string, string>>;
  /**
   * Names this one try. Given the same name again, the site reattaches to that command, or gives
   * its result, or ends it and starts it anew: two never run at once.
   */
  readonly tryId: string;
};

interface AnySite {
  readonly name: string;
  resolve(spec: TargetSpec | null, namespace: string, call: Call): Promise<Outcome<Resolution>>;
  /** Ends the command at the deadline. An abort only stops the waiting. */
  run(request: HookRequest, call: Call): Promise<HookResult>;
  /** Ends that try's command if it still runs. */
  end(target: Target, tryId: string, call: Call): Promise<Outcome>;
  /** How that try's command ended, at a site that remembers. It never starts one. */
  resultOf?(tryId: string, call: Call): Promise<HookResult | null>;
  /** Says in a few words what answered, such as a version. */
  ping(call: Call): Promise<Outcome<string>>;
  /** Tells the agent, engine or cluster that answers now from another that gets the name later. */
  fingerprint(call: Call): Promise<Outcome<string>>;
  /** Its connections close as soon as they are idle. A run that still has it can go on using it. */
  close(): void;
}

/** JSON messages both ways, in order. Each end sees the other's death as the end of its input. */
export interface Channel {
  send(message: Json): void;
  /** Undefined once the other end has closed. Rejects on abort, or with the other end's error. */
  receive(signal: AbortSignal): Promise<Json | undefined>;
  close(): void;
}

/** A run's turn to prepare and cut its files at an agent, or to hold targets there. */
export type TurnRequest = { readonly runId: string } & (
  | {
      readonly to: 'copy';
      /** The directories that it will copy file by file. */
      readonly sources: readonly { readonly path: string; readonly exclude: readonly string[] }[];
      readonly hasDump: boolean;
      /** It will arm a guard there next. */
      readonly hasHold: boolean;
    }
  | { readonly to: 'hold' }
);

export interface AgentSite extends AnySite {
  readonly kind: 'agent';
  /** Starts one of the agent's services. */
  open(service: string, request: Json, call: Call): Promise<Channel>;
  /** Opens a service, takes its first message and closes it. Time in the agent's queue is free. */
  ask(service: string, request: Json, call: Call): Promise<Outcome<Json>>;
  /** Waits for as long as the agent has it queued. The turn lasts until it is closed. */
  takeTurn(request: TurnRequest, call: Call): Promise<Outcome<Pick<Channel, 'close'>>>;
  /** The `Host.id` of the agent that answers now. Null for an agent too old to have one. */
  identify(call: Call): Promise<Outcome<string | null>>;
  /** The same site, whose requests fail with `otherwise`, unsent, at any other agent. */
  only(fingerprint: string, otherwise: Error): AgentSite;
}

/** A process in a container. Its exit status is not offered, since runtimes misreport it. */
export interface Process {
  write(text: string): void;
  readonly stdout: AsyncIterable<Uint8Array>;
  readonly stderr: AsyncIterable<Uint8Array>;
  close(): void;
}

interface AnyContainerSite extends AnySite {
  /** Throws a `Refusal` if `user` is given and the site cannot honour it. */
  spawn(
    target: ContainerTarget,
    argv: readonly string[],
    call: Call,
    user?: string,
  ): Promise<Process>;
  /** Why that instance no longer runs, or null while it does. */
  whyGone(target: ContainerTarget, call: Call): Promise<Outcome<string | null>>;
}

export interface DockerSite extends AnyContainerSite {
  readonly kind: 'docker';
}

export type KubernetesRequest = {
  readonly method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  readonly path: string;
  readonly query?: Readonly<Record<string, string>>;
  readonly body?: JsonObject;
};

export interface KubernetesSite extends AnyContainerSite {
  readonly kind: 'kubernetes';
  /** Null for a 404. */
  request(request: KubernetesRequest, call: Call): Promise<Outcome<JsonObject | null>>;
  /** Hands over each event of a watch, until the server ends it. */
  watch(request: KubernetesRequest, onEvent: (event: Json) => void, call: Call): Promise<Outcome>;
}

export type ContainerSite = DockerSite | KubernetesSite;
export type Site = AgentSite | ContainerSite;

export interface Sites {
  /** Throws a `Refusal` if no such site is defined. */
  get(name: string, runId?: string): Promise<Site>;
  /** With `runId`, both also give a site that was deleted while that run was open. */
  find(name: string, runId?: string): Promise<Site | null>;
}
