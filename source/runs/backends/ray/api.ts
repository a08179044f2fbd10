/** Ray's Jobs API. */

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { within } from '../../../platform/deadline.ts';
import { codeOf, Failure, messageOf } from '../../../platform/failure.ts';
import { opening } from '../../../text/printable.ts';
import { requireKeys } from '../../job.ts';
import { unreachable } from '../../remote/program.ts';
import type { Site } from '../backend.ts';

export type RayJob = { status: string; message?: string; driver_agent_http_address?: string };
export type Submission = { submission_id: string; entrypoint: string; runtime_env: object } & Record<string, unknown>;

export const RAY_ADDRESS = /^https?:\/\/[\w.[\]:-]+(\/[\w./~%-]*)?$/;

const PATIENCE_MS = 60_000;
const UPLOAD_PATIENCE_MS = 30 * 60_000;

export const hasEnded = ({ status }: RayJob): boolean => status !== 'PENDING' && status !== 'RUNNING';

/** From where Ray's own client takes it. */
async function tokenOf({ env }: Site): Promise<string> {
  const file = env.RAY_AUTH_TOKEN_PATH ?? join(env.HOME ?? '/', '.ray/auth_token');
  return (env.RAY_AUTH_TOKEN ?? (await readFile(file, 'utf8').catch(() => ''))).trim();
}

export class RayApi {
  private constructor(
    readonly address: string,
    private readonly headers: Record<string, string>,
    private readonly signal: AbortSignal,
  ) {}

  static async of(site: Site): Promise<RayApi> {
    const { workspace, run, host, env, signal } = site;
    if (run?.endedAt === null) requireKeys(workspace, run.id, ['RAY_AUTH_TOKEN']);
    const address = (host || env.RAY_API_SERVER_ADDRESS || env.RAY_ADDRESS || '').replace(/\/+$/, '');
    if (!RAY_ADDRESS.test(address))
      throw new Failure(
        'usage',
        'Ray needs the address of its dashboard, such as http://head:8265. Pass it as --host, or set RAY_ADDRESS to it.',
      );
    const token = await tokenOf(site);
    if (/[^!-~]/.test(token))
      throw new Failure('usage', "Ray's token holds a space or a character that no token has. Check RAY_AUTH_TOKEN.");
    return new RayApi(address, token ? { authorization: `Bearer ${token}` } : {}, signal);
  }

  async check(): Promise<void> {
    if ((await this.request('GET', 'version')) === undefined)
      throw new Failure('failed', `${this.address} is not a Ray dashboard. Its port is usually 8265.`);
    // Some versions tell anyone their version, and ask for the token only here.
    await this.job('orx-check');
  }

  async job(id: string): Promise<RayJob | undefined> {
    const text = await this.request('GET', `jobs/${id}`);
    return text === undefined ? undefined : JSON.parse(text);
  }

  /** Returns the package's URI. `zip` is called only when the cluster lacks it. */
  async ensurePackage(name: string, zip: () => Promise<Uint8Array>): Promise<string> {
    const file = `_ray_pkg_${name}.zip`;
    if ((await this.request('GET', `packages/gcs/${file}`)) === undefined)
      await this.request('PUT', `packages/gcs/${file}`, await zip());
    return `gcs://${file}`;
  }

  async submit(submission: Submission): Promise<void> {
    await this.request('POST', 'jobs/', JSON.stringify(submission)).catch((error: unknown) => {
      if (!messageOf(error).includes('already exists')) throw error;
    });
  }

  async stop(id: string): Promise<void> {
    await this.request('POST', `jobs/${id}/stop`);
  }

  /** The job's output from its start, until the job ends or the stream breaks. */
  async *output(id: string, patienceMs = PATIENCE_MS): AsyncGenerator<Buffer | string> {
    const { WebSocket, createWebSocketStream } = await import('ws');
    const socket = new WebSocket(`${this.address.replace(/^http/, 'ws')}/api/jobs/${id}/logs/tail`, {
      headers: this.headers,
      // Ray's dashboard agrees to compress, and then sends nothing.
      perMessageDeflate: false,
    });
    const stream = createWebSocketStream(socket, { signal: this.signal });
    const watchdog = setTimeout(() => stream.destroy(new Error('no answer')), patienceMs);
    try {
      for await (const chunk of stream) {
        watchdog.refresh();
        yield chunk;
      }
    } catch (error) {
      this.signal.throwIfAborted();
      throw unreachable(this.address, messageOf(error));
    } finally {
      clearTimeout(watchdog);
      socket.terminate();
    }
  }

  /** Undefined for what Ray does not have. */
  private async request(
    method: 'GET' | 'PUT' | 'POST',
    path: string,
    body?: string | Uint8Array,
  ): Promise<string | undefined> {
    // `fetch` sends a browser's headers, and Ray takes no jobs from a browser.
    const { request } = (await import('undici')).default;
    const send = async (signal: AbortSignal): Promise<{ status: number; text: string }> => {
      const response = await request(`${this.address}/api/${path}`, { method, body, signal, headers: this.headers });
      return { status: response.statusCode, text: await response.body.text() };
    };
    const late = (): never => {
      throw new Error('no answer');
    };
    const ms = method === 'PUT' ? UPLOAD_PATIENCE_MS : PATIENCE_MS;
    const { status, text } = await within({ ms, late, signal: this.signal }, send).catch((error: unknown) => {
      this.signal.throwIfAborted();
      throw unreachable(this.address, messageOf(error) || String(codeOf(error)));
    });
    if (status < 300) return text;
    if (status === 404) return undefined;
    if (status === 401 || status === 403)
      throw new Failure(
        'failed',
        `Ray at ${this.address} ${status === 401 ? 'wants a token' : 'refused the token'}. Set RAY_AUTH_TOKEN to the cluster's.`,
      );
    const said = `${status} ${opening(text.trim().split('\n').at(-1) ?? '', 300)}`;
    throw status >= 500 ? unreachable(this.address, said) : new Failure('failed', `Ray refused the job: ${said}`);
  }
}
