/** Moves the store's journal into its file while nobody types. That waits for the disk, which a run may keep busy for long. */
import { checkpoint } from '../../store/open.ts';
import { Attachments } from '../terminal/attachments.ts';
import type { Feature, Workspace } from './workspace.ts';

const QUIET_MS = 2000;

export class Checkpoints implements Feature {
  private timer?: NodeJS.Timeout;

  constructor(private readonly workspace: Workspace) {}

  start(): void {
    this.workspace.db.onChange(() => this.schedule());
  }

  private schedule(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      if (performance.now() - this.workspace.use(Attachments).typedAt < QUIET_MS) this.schedule();
      else checkpoint(this.workspace.db);
    }, QUIET_MS).unref();
  }
}
