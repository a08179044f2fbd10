/** The limits on an agent's searches, which keep it from steering the results towards what it expects. */
import type { Db } from '../../../store/database.ts';
import {
  earlierAnswers,
  forgetAnswersBefore,
  type Priority,
  searches,
  searchesOfTopic,
  type Topic,
  topics,
  topicsOfTurn,
} from '../../../store/searches.ts';
import type { Session } from '../../../store/sessions.ts';
import { Failure } from '../../platform/failure.ts';
import { newId } from '../../platform/ids.ts';
import { countOf } from '../../text/phrases.ts';
import type { Found, Search, Source, Window } from '../sources/source.ts';
import { describeWindow } from './ranking.ts';
import { queryKey } from './terms.ts';

export type Request = Window & {
  query: string;
  limit: number;
  priority?: Priority;
  difficulty?: number;
  isNewTopic: boolean;
};

/** One source to ask, or its earlier answer. `settle` takes the answer, or nothing after a failure. */
export type Step = { source: Source; cached?: Found; settle?(found?: Found): void };
export type Plan = { search: Search; steps: Step[]; notes: string[] };

type Answer = Found & Pick<Search, 'priority' | 'limit'>;

const MOST_TOPICS = 4;
const REMEMBERED_MS = 86_400_000;
const STARTED_AT = Math.floor(performance.timeOrigin);

const refusal = (message: string): Failure => new Failure('refused', message);
const callsAllowed = (difficulty: number | null): number =>
  difficulty === null || difficulty >= 8 ? 3 : difficulty >= 4 ? 2 : 1;

function continueTopic(topic: Topic, { after, before, priority, difficulty }: Request): Topic {
  const fixed = `The first search of this topic fixed its window (${describeWindow(topic)}) and its priority (${topic.priority}).`;
  if (
    (after && after !== topic.after) ||
    (before && before !== topic.before) ||
    (priority && priority !== topic.priority)
  )
    throw refusal(
      `${fixed} Leave those flags out to inherit them. If the results are thin, say so rather than moving the window; --new-topic is for a different question.`,
    );
  // Raising the difficulty later would buy more calls.
  return { ...topic, difficulty: difficulty ? Math.min(difficulty, topic.difficulty ?? difficulty) : topic.difficulty };
}

function topicFor(db: Db, session: Session, request: Request): Topic {
  const begun = topicsOfTurn(db, session.id, session.turn);
  const current = request.isNewTopic ? undefined : begun.at(-1);
  if (!current && begun.length >= MOST_TOPICS)
    throw refusal(
      `A turn allows ${MOST_TOPICS} topics. Read what you found with \`orx paper\`, and say what is still missing.`,
    );
  const asked = begun.filter((topic) => topic !== current).flatMap(({ id }) => searchesOfTopic(db, id, STARTED_AT));
  if (asked.some(({ query }) => query === queryKey(request.query)))
    throw refusal(
      'That query belongs to an earlier topic of this turn, and a new topic is for a different question. Use the results that you have.',
    );
  if (current) return continueTopic(current, request);
  const { after, before, priority = 'default', difficulty = null } = request;
  return { id: newId(), sessionId: session.id, turn: session.turn, after, before, priority, difficulty };
}

function judge(db: Db, topic: Topic, source: Source, search: Search): Step | string {
  const answers = earlierAnswers(db, topic, source.name, queryKey(search.query), Date.now() - REMEMBERED_MS).map(
    ({ answer }) => answer as Answer,
  );
  if (answers.some(({ hits }) => hits.length === 0))
    return `${source.name} already came back empty for this query and window. Use other words from the question or from results, or another source.`;
  const cached = answers.find(
    ({ priority, limit, hits }) => priority === search.priority && (limit >= search.limit || hits.length !== limit),
  );
  if (cached) return { source, cached };
  const allowed = callsAllowed(topic.difficulty);
  const spent = searchesOfTopic(db, topic.id, STARTED_AT).filter((one) => one.source === source.name && !one.isFree);
  if (spent.length < allowed) return { source };
  const grade = topic.difficulty ? ` at difficulty ${topic.difficulty}` : '';
  return `${source.name} has had its one call and ${countOf(allowed - 1, 'follow-up')} for this topic${grade}. Read what you found with \`orx paper\`, and say what is still missing.`;
}

/** Calls are counted before they are made, so that searches sent at once cannot overspend. */
function reserve(db: Db, topic: Topic, step: Step, search: Search): Step {
  const { id } = searches.insert(db, {
    id: newId(),
    topicId: topic.id,
    source: step.source.name,
    query: queryKey(search.query),
    isFree: step.cached !== undefined,
    answer: step.cached ? {} : null,
    at: Date.now(),
  });
  if (step.cached) return step;
  const settle = (found?: Found): void => {
    if (found)
      return searches.update(db, id, {
        answer: { ...found, priority: search.priority, limit: search.limit } satisfies Answer,
      });
    searches.remove(db, id);
    if (searchesOfTopic(db, topic.id, STARTED_AT).length === 0) topics.remove(db, topic.id);
  };
  return { ...step, settle };
}

/** Refuses a search that no source may run. Of several sources, those that may not are left out, with a note. */
export function planForAgent(db: Db, session: Session, wanted: Source[], request: Request): Plan {
  return db.transaction(() => {
    forgetAnswersBefore(db, Date.now() - REMEMBERED_MS - 60_000);
    const topic = topicFor(db, session, request);
    const { after, before, priority } = topic;
    const search = { query: request.query, limit: request.limit, after, before, priority };
    const verdicts = wanted.map((source) => judge(db, topic, source, search));
    const refusals = verdicts.filter((verdict) => typeof verdict === 'string');
    if (refusals.length === wanted.length) throw refusal(refusals.join('\n'));
    topics.put(db, topic);
    const steps = verdicts.flatMap((verdict) =>
      typeof verdict === 'string' ? [] : reserve(db, topic, verdict, search),
    );
    const isInherited =
      after !== request.after || before !== request.before || priority !== (request.priority ?? 'default');
    const inherited = isInherited ? ["The date window and priority are those of this topic's first search."] : [];
    return { search, steps, notes: [...inherited, ...refusals.map((reason) => `Left out: ${reason}`)] };
  });
}

export const planWithoutRules = (
  wanted: Source[],
  { query, limit, after, before, priority = 'default' }: Request,
): Plan => ({
  search: { query, limit, after, before, priority },
  steps: wanted.map((source) => ({ source })),
  notes: [],
});
