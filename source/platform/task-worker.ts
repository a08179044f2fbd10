/** Runs slow work off the thread that carries keystrokes. A file named `NAME.worker.ts` is bundled as a worker. */

import { getPriority, setPriority } from 'node:os';
import { parentPort, Worker } from 'node:worker_threads';
import { codeOf, Failure, messageOf } from './failure.ts';
import { bundledFile } from './installation.ts';

type Tasks = Record<string, (input: never) => unknown>;
type Request = { id: number; task: string; input: never };
type Reply = { id: number; result?: unknown; error?: { message: string; kind?: Failure['kind'] } };
type Waiting = { resolve: (result: never) => void; reject: (error: Error) => void };

/** A new thread compiles its code again, which takes several times as long as reading a paper. */
const IDLE_MS = 5 * 60_000;

/** Called by the worker's file. Export `typeof tasks` from there to type the other side. */
export function serveTasks(tasks: Tasks): void {
  // Keystrokes come first when the cores are full. Only on Linux does this apply to the one thread.
  if (parentPort && process.platform === 'linux') setPriority(Math.min(19, getPriority() + 10));
  parentPort?.on('message', async ({ id, task, input }: Request) => {
    try {
      parentPort?.postMessage({ id, result: await tasks[task]?.(input) } satisfies Reply);
    } catch (error) {
      const kind = error instanceof Failure ? error.kind : undefined;
      parentPort?.postMessage({ id, error: { message: messageOf(error), kind } } satisfies Reply);
    }
  });
}

/** Starts its thread on demand and gives the memory back when idle. */
export class TaskWorker<Served extends Tasks> {
  private thread?: Worker;
  private idleTimer?: NodeJS.Timeout;
  private nextId = 0;
  private readonly waiting = new Map<number, Waiting>();

  constructor(
    private readonly name: string,
    private readonly mostMegabytes = 1024,
  ) {}

  run<Task extends keyof Served & string>(
    task: Task,
    input: Parameters<Served[Task]>[0],
  ): Promise<Awaited<ReturnType<Served[Task]>>> {
    clearTimeout(this.idleTimer);
    const id = this.nextId++;
    this.thread ??= this.startThread();
    this.thread.postMessage({ id, task, input });
    return new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
  }

  /** Ends the thread, even inside an endless loop. Its unfinished tasks fail with the reason. */
  terminate(reason: Error = new Error(`The ${this.name} worker was stopped.`)): void {
    void this.thread?.terminate();
    this.thread = undefined;
    for (const { reject } of this.waiting.values()) reject(reason);
    this.waiting.clear();
  }

  private startThread(): Worker {
    const resourceLimits = { maxOldGenerationSizeMb: this.mostMegabytes };
    const thread = new Worker(bundledFile(`${this.name}.worker.mjs`), { resourceLimits });
    thread.on('error', (error) => {
      const tooLarge = new Failure(
        'usage',
        `Reading it takes more than the limit of ${this.mostMegabytes} MB of memory.`,
      );
      if (this.thread === thread) this.terminate(codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? tooLarge : error);
    });
    thread.on('message', ({ id, result, error }: Reply) => {
      const waiting = this.waiting.get(id);
      this.waiting.delete(id);
      if (error) waiting?.reject(error.kind ? new Failure(error.kind, error.message) : new Error(error.message));
      else waiting?.resolve(result as never);
      if (this.waiting.size === 0) this.idleTimer = setTimeout(() => this.terminate(), IDLE_MS).unref();
    });
    return thread;
  }
}
