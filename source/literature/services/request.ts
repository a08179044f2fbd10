/** Asks a service: paced, retried, and with "no such thing" kept apart from "no answer". Messages never hold a key or a reply's body. */
import { codeOf, Failure } from '../../platform/failure.ts';
import type { Environment } from '../../platform/paths.ts';
import { formatDuration } from '../../text/phrases.ts';
import { type Pace, Paces } from './pace.ts';
import type { Asker, Service } from './service.ts';
import type { Reply } from './transfer.ts';

export type Query = Record<string, string | number | null | undefined>;
type Limits = { mostBytes: number; timeoutMs: number };

export const MOST_PDF_MB = 100;
const API_LIMITS: Limits = { mostBytes: 32 * 2 ** 20, timeoutMs: 20_000 };
export const PDF_LIMITS: Limits = { mostBytes: MOST_PDF_MB * 2 ** 20, timeoutMs: 120_000 };
const TRIES = 3;
const FIRST_BACKOFF_MS = 400;
const LONGEST_WAIT_MS = 20_000;
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH)$/;

export type Unreachable = Failure & { kind: 'unreachable' };

export const isUnreachable = (error: unknown): error is Unreachable =>
  error instanceof Failure && error.kind === 'unreachable';

export const unreadable = ({ name }: Pick<Service, 'name'>): Failure =>
  new Failure('unreachable', `${name} sent a reply that orx cannot read.`);

export function serviceUrl(env: Environment, service: Service, path = '', query: Query = {}): URL {
  const base = (env[service.variable]?.trim() || service.url).replace(/\/+$/, '');
  if (!/^https?:\/\//i.test(base) || !URL.canParse(base))
    throw new Failure('usage', `${service.variable} must be an http:// or https:// address.`);
  const url = new URL(base + path);
  for (const [name, value] of Object.entries(query))
    if (value !== undefined && value !== null) url.searchParams.set(name, String(value));
  return url;
}

export const paceOf = ({ workspace, env }: Asker, service: Service): Pace =>
  workspace.use(Paces).of(`${service.name} ${serviceUrl(env, service)}`, service.connections);

function waitAskedFor({ retryAfter, body }: Reply): number {
  const asked = retryAfter ?? /"retryAfter":\s*(\d+)/.exec(body.toString('utf8', 0, 2000))?.[1] ?? '0';
  return (/^[\d.]+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now()) || 0;
}

function describeLimit(service: Service, hasKey: boolean, isSpent: boolean): string {
  const problem = isSpent ? `${service.name}'s daily budget is spent.` : `${service.name} is limiting requests.`;
  if (!service.key) return problem;
  const { variable } = service.key;
  return `${problem} ${hasKey ? `The limit is that of the key in ${variable}.` : `A free key in ${variable} raises the limit.`}`;
}

async function fetchPaced(asker: Asker, service: Service, url: URL, trusted: string[], limits: Limits): Promise<Reply> {
  const { env, signal } = asker;
  const { transfer } = await import('./transfer.ts');
  const key = (service.key && env[service.key.variable]?.trim()) || '';
  if (key) url.searchParams.set('api_key', key);
  const pace = paceOf(asker, service);
  // OpenAlex charges for searches but not for one work by id, so a spent budget closes only the path that met it.
  const pauseKey = `${key} ${url.pathname}`;
  const checkPause = (): void => {
    const pause = [pace.pauses.get(key), pace.pauses.get(pauseKey)].find((one) => one && one.until > Date.now());
    if (pause)
      throw new Failure('unreachable', `${pause.message} Try again in ${formatDuration(pause.until - Date.now())}.`);
  };
  let problem = '';
  for (let attempt = 0; attempt < TRIES; attempt++) {
    checkPause();
    await pace.takeTurn((key && service.key?.intervalMs) || service.intervalMs, signal);
    checkPause();
    const timeout = AbortSignal.timeout(limits.timeoutMs);
    const reply = await transfer({
      url,
      env,
      trusted,
      mostBytes: limits.mostBytes,
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    }).catch((error): undefined => {
      signal?.throwIfAborted();
      if (error instanceof Failure) throw error;
      const cause = timeout.aborted ? `${limits.timeoutMs / 1000} s passed` : (codeOf(error) ?? 'the connection broke');
      problem = `${service.name} did not answer (${cause}).`;
      const isSilent = timeout.aborted || cause === 'UND_ERR_CONNECT_TIMEOUT';
      // Otherwise each request in the queue would wait as long again.
      if (isSilent) pace.pauses.set(key, { until: Date.now() + LONGEST_WAIT_MS, message: problem });
      if (NEVER_CONNECTED.test(cause)) pace.giveBackTurn();
      if (NEVER_CONNECTED.test(cause) || isSilent) throw new Failure('unreachable', problem);
    });
    const wait = reply ? waitAskedFor(reply) : 0;
    if (reply) {
      const { status, body } = reply;
      if (status < 500 && status !== 429 && status !== 408 && (status !== 200 || body.length > 0)) return reply;
      const isSpent = status === 429 && body.includes('Insufficient budget');
      problem =
        status === 429
          ? describeLimit(service, key !== '', isSpent)
          : `${service.name} did not answer (${status === 200 ? 'an empty reply' : `HTTP ${status}`}).`;
      if (isSpent || wait > LONGEST_WAIT_MS) {
        pace.pauses.set(isSpent ? pauseKey : key, {
          until: Date.now() + (wait > 0 ? wait : 60_000),
          message: problem,
        });
        checkPause();
      }
    }
    pace.delay(Math.max(wait, attempt < TRIES - 1 ? FIRST_BACKOFF_MS * 2 ** attempt : 0));
  }
  throw new Failure('unreachable', problem);
}

/** Any reply that is not transient, whatever its status. */
export function ask(asker: Asker, service: Service, path: string, query?: Query, limits = API_LIMITS): Promise<Reply> {
  const url = serviceUrl(asker.env, service, path, query);
  return paceOf(asker, service).connections(() => fetchPaced(asker, service, url, [url.origin], limits));
}

/** Downloads a link from a reply. It may be private only where it leads to one of `services`, as configured. */
export function followLink(asker: Asker, link: URL, services: Service[]): Promise<Reply> {
  const trusted = services.map((service) => serviceUrl(asker.env, service).origin);
  return fetchPaced(
    asker,
    { name: link.host, variable: '', url: 'http://link', intervalMs: 250 },
    link,
    trusted,
    PDF_LIMITS,
  );
}

/** The body of a good reply; undefined for 404. */
export function bodyOf(service: Pick<Service, 'name' | 'key'>, { status, body }: Reply): Buffer | undefined {
  if (status === 404 || status === 410) return undefined;
  if (status === 200) return body;
  const mayBeKey = service.key && (status === 401 || status === 403 || /api.key/i.test(body.toString('utf8', 0, 500)));
  const advice = mayBeKey ? ` Check the key in ${service.key?.variable}.` : '';
  throw new Failure('unreachable', `${service.name} refused the request (HTTP ${status}).${advice}`);
}

/** `read` may assume the documented shape: a reply of any other is reported as unreadable. Undefined for 404. */
export async function askJson<Body, Result>(
  asker: Asker,
  service: Service,
  path: string,
  query: Query,
  read: (body: Body) => Result,
): Promise<Result | undefined> {
  const body = bodyOf(service, await ask(asker, service, path, query));
  try {
    return body && read(JSON.parse(body.toString()));
  } catch (error) {
    throw error instanceof Failure ? error : unreadable(service);
  }
}

/** For a search, where 404 cannot mean "no such paper". */
export function answered<Result>(service: Service, result: Result | undefined): Result {
  if (result === undefined) throw new Failure('unreachable', `${service.name} did not answer (HTTP 404).`);
  return result;
}
