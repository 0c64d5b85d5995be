import { randomUUID } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import type {
  BeforeApplicationShutdown,
  OnApplicationBootstrap,
  OnModuleDestroy,
} from '@nestjs/common';
import type { Logger } from '@app/domain/ports/clock.js';
import { Intake } from '@app/engine/intake.js';
import { assessDuePlans, type ProtectionPorts } from '@app/engine/protection/assess-due.js';
import { within } from '@app/process/deadline.js';
import { LOGGER } from '@app/service/service.module.js';
import { PostgresAssessments } from '@app/store/protection/assessments.js';
import { PostgresDossiers } from '@app/store/protection/dossiers.js';
import { Loop } from '../loop.js';

const INTERVAL_MS = 2000;
const RELEASE_MS = 500;
/** Busy plans are due again at once, so a round is followed by a rest of many times its length. */
const REST = { factor: 50, atMostMs: 8000 };

/** Keeps every plan's protection current, and raises its alerts. One worker does, and the rest stand by. */
@Injectable()
export class AssessorService
  implements OnApplicationBootstrap, OnModuleDestroy, BeforeApplicationShutdown
{
  hasLease = false;
  private readonly loop: Loop;
  private readonly holder = randomUUID();
  private roundMs = 0;
  private restsUntilMs = 0;
  private released: Promise<unknown> = Promise.resolve();

  constructor(
    @Inject(LOGGER) logger: Logger,
    intake: Intake,
    dossiers: PostgresDossiers,
    private readonly assessments: PostgresAssessments,
  ) {
    const ports = { logger, intake, dossiers, assessments };
    this.loop = new Loop('assessing protection', INTERVAL_MS, logger, () => this.step(ports));
  }

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  onModuleDestroy(): void {
    this.loop.stop();
    // If this fails, the lease runs out.
    this.released = this.assessments.release(this.holder).catch(() => undefined);
  }

  async beforeApplicationShutdown(): Promise<void> {
    await within(RELEASE_MS, this.released);
  }

  /** Following the log renews the lease, so that goes on during a rest. */
  private async step(ports: ProtectionPorts): Promise<boolean> {
    const log = await this.assessments.catchUp(this.holder);
    this.hasLease = log !== null;
    if (log === null) return false;
    const startedMs = performance.now();
    if (startedMs < this.restsUntilMs) return log.isBehind;

    const hasMore = await assessDuePlans(ports, this.holder);
    const endedMs = performance.now();
    this.roundMs += endedMs - startedMs;
    if (hasMore || log.isBehind) return true;
    this.restsUntilMs = endedMs + Math.min(this.roundMs * REST.factor, REST.atMostMs);
    this.roundMs = 0;
    return false;
  }
}
