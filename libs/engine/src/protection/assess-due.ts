import type { Assessed, Assessments, Dossier, Dossiers } from '@app/domain/ports/protection.js';
import { alertProjector, decideAlerts } from '@app/domain/protection/alerts.js';
import type { DriverPorts } from '../ports.js';
import { assessmentOf } from './assessment.js';

export type ProtectionPorts = Pick<DriverPorts, 'intake' | 'logger'> & {
  readonly assessments: Assessments;
  readonly dossiers: Dossiers;
};

/** Assessing holds up the worker's open windows, so it is done a little at a time. */
const BATCH = 50;

/**
 * The version that was read with the facts is what makes an alert happen once, lease or no lease.
 * An append that loses a race needs no second try: the winner's event makes the plan due again.
 */
async function review({ intake, logger }: ProtectionPorts, dossier: Dossier): Promise<Assessed> {
  const { namespace, name, alerts } = dossier;
  const assessment = assessmentOf(dossier);
  const events = decideAlerts(alerts?.news ?? null, dossier, assessment);
  if (events.length > 0) {
    const after = alerts && { after: { ...alerts, state: { news: alerts.news, endedAtMs: null } } };
    const { is } = await intake.commit(
      intake.draft(alertProjector, { events, actor: 'protection', ...after }),
    );
    if (is === 'appended' && assessment) {
      const { state, reasons } = assessment;
      const codes = reasons.map(({ code }) => code);
      logger.info({ namespace, plan: name, state, reasons: codes }, 'protection changed');
    }
  }
  return { namespace, name, assessment };
}

/** Assesses one batch of the plans that have new events, or whose time has come. True if more wait. */
export async function assessDuePlans(ports: ProtectionPorts, holder: string): Promise<boolean> {
  const { assessments, dossiers } = ports;
  const due = await assessments.due(BATCH);
  if (due.length === 0) return false;
  // Alerts are committed first: a worker that dies in between leaves the plans due.
  const found = await dossiers.read(due);
  await assessments.save(holder, await Promise.all(found.map((one) => review(ports, one))));
  return due.length === BATCH;
}
