import { Helpers } from '../delegation/helpers.ts';
import { TurnReview } from '../evidence/turn-review.ts';
import { WorktreeFittings } from '../experiments/fittings.ts';
import { Readings } from '../experiments/readings.ts';
import { RunEngine } from '../runs/engine.ts';
import { Agents } from '../sessions/agents.ts';
import { Attention } from '../sessions/attention.ts';
import { IdleReclaim } from '../sessions/idle-reclaim.ts';
import { Checkpoints } from './checkpoints.ts';
import { Spools } from './spool.ts';
import type { FeatureKind } from './workspace.ts';

/** In the order in which they start. Sessions come first, so that the others find them reconciled. */
export const features: FeatureKind[] = [
  Agents,
  Spools,
  WorktreeFittings,
  Readings,
  RunEngine,
  Helpers,
  TurnReview,
  IdleReclaim,
  Attention,
  Checkpoints,
];
