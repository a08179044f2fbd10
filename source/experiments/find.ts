import type { Db } from '../../store/database.ts';
import { type Experiment, experiments, experimentWithSlug, slugsOf } from '../../store/experiments.ts';
import { Failure } from '../platform/failure.ts';
import { onlyMatch } from '../platform/ids.ts';
import { suggestion } from '../text/phrases.ts';

/** By slug or branch within the project, or by a prefix of its id. */
export function findExperiment(db: Db, projectId: string, reference: string): Experiment {
  const named = experimentWithSlug(db, projectId, reference.replace(/^orx\//, ''));
  if (named) return named;
  const matches = experiments.withPrefix(db, reference);
  const own = matches.filter((match) => match.projectId === projectId);
  if (matches.length > 0) return onlyMatch(own.length > 0 ? own : matches, 'experiment', reference, 'orx project view');
  const nearest = suggestion(reference, slugsOf(db, projectId));
  throw new Failure('failed', `No experiment matches "${reference}".${nearest} \`orx project view\` lists them.`);
}
