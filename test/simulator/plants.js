import { ok } from '../../dist/libs/domain/src/outcome.js';
import { untraced } from '../../dist/libs/domain/src/ports/call.js';

const inHolds = (change) => ({
  ports: (ports) => ({ ...ports, holds: { ...ports.holds, ...change(ports.holds) } }),
});

const inStorage = (change) => ({
  scenario: 'retention',
  ports: (ports) => ({ ...ports, volumes: { ...ports.volumes, ...change(ports.volumes) } }),
});

const inRepository = (change) => ({
  scenario: 'replication',
  ports: (ports) => ({
    ...ports,
    repositories: { ...ports.repositories, ...change(ports.repositories) },
  }),
});

const allPresent = (cuts) => ok(cuts.map(() => ({ state: 'Present' })));

const inWorkflow = (change) => ({
  driver(driver) {
    const { workflow } = driver;
    return workflow.kind === 'snapshot'
      ? { ...driver, workflow: { ...workflow, ...change(workflow) } }
      : driver;
  },
});

const withGuard = (change) =>
  inHolds((holds) => ({
    async arm(ref, call) {
      const armed = await holds.arm(ref, call);
      return armed.is === 'ok' ? ok({ ...armed.value, ...change(armed.value) }) : armed;
    },
  }));

/** Deliberate bugs, each with the violation that must catch it. */
export const PLANTS = {
  'take no answer for an upload': {
    caughtAs: /P2: .* is shown as uploaded/,
    ...inRepository((repositories) => ({
      upload: (...call) => repositories.upload(...call).then(() => ok({ storedBytes: 1 })),
    })),
  },

  'take a refusal for a removal': {
    caughtAs: /P7: .* the repository still has it/,
    ...inRepository((repositories) => ({
      forget: (...call) => repositories.forget(...call).then(() => ok(null)),
    })),
  },

  'trust the log for what a repository has': {
    caughtAs: /P7: .* leaves the repository/,
    faults: { 'vanished replica': 1 },
    ...inRepository(() => ({
      async list(_access, ids) {
        const held = { marks: { pinned: false, failed: false }, volumes: ['data', 'wal'] };
        return ok(ids.map((snapshot) => ({ snapshot, ...held })));
      },
    })),
  },

  'prune what a repository lacks': {
    caughtAs: /P7: .* wants and lacks it/,
    scenario: 'replication',
    ports: (ports) => ({
      ...ports,
      lookups: {
        ...ports.lookups,
        async byName(...name) {
          const found = await ports.lookups.byName(...name);
          const { replicate, ...spec } = found?.row.spec ?? {};
          return replicate ? { ...found, row: { ...found.row, spec } } : found;
        },
      },
    }),
  },

  'no revoke': {
    caughtAs: /P1: .*(could still act|owes it no unquiesce)/,
    ...inHolds(() => ({ revoke: async () => ok('holding') })),
  },

  'adopt an old cut': {
    caughtAs: /P2: .* was called good/,
    ...inWorkflow((workflow) => ({
      decide(run, input, nowMs) {
        const events = workflow.decide(run, input, nowMs);
        return events.map((event) =>
          event.type === 'AttemptSpoiled' && input.kind === 'claimed'
            ? { type: 'CutsAccepted' }
            : event,
        );
      },
    })),
  },

  'commit before arm': {
    // It shows only when a worker is paused between the two.
    faults: { pause: 0.06 },
    caughtAs: /P1: .*(could still act|owes it no unquiesce)/,
    ...inHolds((holds) => ({
      async arm(ref, armCall) {
        let armed;
        const guard = async () => (await (armed ??= holds.arm(ref, armCall))).value;
        return ok({
          quiesce: async (call) => (await guard())?.quiesce(call) ?? untraced(await armed),
          release: async (call) =>
            (await guard())?.release(call) ?? {
              receipt: 'never',
              releasedBy: null,
              check: null,
              unquiesce: null,
            },
          lost: new Promise(() => undefined),
          close: () => void armed?.then(({ value }) => value?.close()),
        });
      },
    })),
  },

  'drop locks early': {
    caughtAs: /are open on one target/,
    ...inWorkflow((workflow) => ({
      view: (run) =>
        run.stage === 'window' && run.fault
          ? { ...workflow.view(run), locks: [] }
          : workflow.view(run),
    })),
  },

  'end of input counted as our release': {
    caughtAs: /P2: .* was called good/,
    ...withGuard((guard) => ({
      lost: new Promise(() => undefined),
      async release(call) {
        const release = await guard.release(call);
        return release.wasDisconnect
          ? { ...release, releasedBy: 'request', reason: null }
          : release;
      },
    })),
  },

  'release early after any cut': {
    caughtAs: /P2: .* was called good/,
    ...inWorkflow((workflow) => ({
      next(run) {
        const steps = workflow.next(run);
        if (run.stage !== 'window' || !run.cuts.some(({ status }) => status === 'taken'))
          return steps;
        const cuts = run.cuts.map((cut) => ({ ...cut, status: 'taken' }));
        const early = run.holds.filter(({ spec }) => spec.releaseEarly).map(({ holdId }) => holdId);
        const hasty = workflow
          .next({ ...run, cuts })
          .filter(
            ({ key, effect }) =>
              early.includes(effect.holdId) && !steps.some((step) => step.key === key),
          );
        return [...steps, ...hasty];
      },
    })),
    scenario: 'earlyRelease',
  },

  'skip an unquiesce': {
    caughtAs: /P1: the attempt closed while .* was held/,
    ...inHolds(() => ({ unquiesce: async () => untraced({ is: 'ok' }) })),
  },

  'quiesce before the commit': {
    caughtAs: /P1: .* owes it no unquiesce/,
    ...inWorkflow((workflow) => ({
      next: (run) =>
        workflow
          .next(run)
          .map((step) => (step.effect.kind === 'quiesce' ? { ...step, afterCommit: false } : step)),
    })),
  },

  'ignore the check': {
    caughtAs: /P2: .* was called good/,
    ...withGuard((guard) => ({
      release: async (call) => ({ ...(await guard.release(call)), evidence: 'assumed' }),
    })),
  },

  'forget late cuts': {
    caughtAs: /has leaked/,
    ...inWorkflow((workflow) => ({
      decide: (run, input, nowMs) =>
        workflow
          .decide(run, input, nowMs)
          .map((event) =>
            event.type === 'CutDiscarded' && !event.error ? { ...event, againAtMs: null } : event,
          ),
    })),
  },

  'believe the log': {
    caughtAs: /P7: .* leaves fewer good snapshots/,
    ...inStorage(() => ({ inspect: async (cuts) => allPresent(cuts) })),
  },

  'take no answer for yes': {
    caughtAs: /P7: .* leaves fewer good snapshots/,
    faults: { 'silent look': 0.6, 'vanished copy': 0.6, 'gutted copy': 0.6 },
    ...inStorage((volumes) => ({
      async inspect(cuts, call) {
        const answer = await volumes.inspect(cuts, call);
        return answer.is === 'ok' ? answer : allPresent(cuts);
      },
    })),
  },

  'order by the clock': {
    faults: { 'clock jump': 0.4 },
    scenario: 'retention',
    caughtAs: /P7: .* leaves fewer good snapshots/,
    ports: ({ lookups, ...ports }) => ({
      ...ports,
      lookups: {
        ...lookups,
        async snapshotsOf(...plan) {
          const dated = async (one) => ({
            ...one,
            at: (await lookups.byId(one.id)).row.cutAt ?? '',
          });
          const all = await Promise.all((await lookups.snapshotsOf(...plan)).map(dated));
          return all.sort((a, b) => b.at.localeCompare(a.at));
        },
      },
    }),
  },

  'delete with no proof': {
    caughtAs: /P7: .* is shown as Deleted/,
    ...inStorage((volumes) => ({
      discard: (ref, wasAsked, call) => volumes.discard(ref, wasAsked, call),
    })),
  },

  'miss a loss': {
    caughtAs: /P7: .* before the source was emptied/,
    ...inStorage((volumes) => ({
      async finish(...args) {
        const answer = await volumes.finish(...args);
        return answer.value?.contents
          ? ok({ ...answer.value, bytes: null, contents: undefined })
          : answer;
      },
    })),
  },

  'trust an older log': {
    faults: { 'older log': 0.4 },
    caughtAs: /P7: the sealed cut .* was removed/,
    ...inStorage((volumes) => ({
      findSealed: async () => ok(null),
      discard: (ref, wasAsked, call, finished) => volumes.discard(ref, wasAsked, call, finished),
    })),
  },
};
