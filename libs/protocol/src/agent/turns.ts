import { z } from 'zod';
import type { TurnRequest } from '@app/domain/ports/site.js';

const source = z.object({ path: z.string(), exclude: z.array(z.string()) });

export const turnRequest: z.ZodType<TurnRequest> = z.discriminatedUnion('to', [
  z.object({
    to: z.literal('copy'),
    runId: z.string(),
    sources: z.array(source),
    hasDump: z.boolean(),
    hasHold: z.boolean().default(false),
  }),
  z.object({ to: z.literal('hold'), runId: z.string() }),
]);
