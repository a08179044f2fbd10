// Uses every command and view once or a few times, in an order in which each can succeed.
import { existsSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { split } from 'shlex';
import { expect } from 'vitest';
import { openPaths } from '../../source/platform/paths.ts';
import { writePdf } from '../literature/support/pdf.ts';
import { LEADER, Terminal } from '../support/terminal.ts';
import { type Options, orxProgram, type World } from '../support/world.ts';
import { median, timed } from './measure.ts';
import { randomPage } from './seeding.ts';
import { probeStalls } from './stalls.ts';

/** `stall` is the longest that the supervisor would have kept a key waiting. `bulk` is what the step has to go through, where that is more than the store. */
export type Timing = { label: string; time: number; stall: number; argv?: string[]; view?: string; bulk?: string };
type Step = Options & { label?: string; bulk?: string };

const ROUNDS = 3;
/** Lets the TUI finish loading and drawing, which nothing announces and which is not part of the measure. */
const SETTLE_MS = 150;
/** The benchmark makes this agent's calls itself. */
const PUPPET = 'printf %s "$ORX_TOKEN" >"$HOME/agents/$ORX_CHAT_SESSION_ID.token"; seq -f "said %g" 900; read line';
const [FILES, LOG, RUNS] = ['every file', 'the long log', 'every run'];

export class Tour {
  private session = '';
  private printed = '';
  private run = '';

  constructor(
    private readonly world: World,
    private readonly report: (timing: Timing) => void,
  ) {}

  async take() {
    await this.once('projects', { label: 'projects, starting the supervisor' });
    await this.workspace();
    await this.sessions();
    await this.experiments();
    await this.literature();
    await this.views();
    await this.tidying();
  }

  private async measure(timing: Omit<Timing, 'time' | 'stall'>, rounds: number, round: () => Promise<number>) {
    const times: number[] = [];
    const stopProbing = probeStalls(openPaths(this.world.env).socket);
    while (times.length < rounds) times.push(await round());
    this.report({ ...timing, time: median(times), stall: await stopProbing() });
  }

  private async once(line: string, { label, bulk, ...options }: Step = {}, rounds = 1) {
    const argv = split(line);
    let stdout = '';
    const run = async () => {
      ({ stdout } = await this.world.ok(argv, options));
    };
    await this.measure({ label: label ?? line.replace(/\b(?=\w*\d)\w{10}\b/g, 'ID'), argv, bulk }, rounds, () =>
      timed(run),
    );
    return stdout;
  }

  private async each(...lines: string[]) {
    for (const line of lines) await this.once(line, {}, ROUNDS);
  }

  private async workspace() {
    await this.each('status', 'help', 'skill', 'completion bash', 'config list', 'config get leader');
    await this.each('config set idle-timeout 0', 'complete -- exp run v', 'complete -- logs r', 'harness list');
    await this.each('compute', 'compute set local --notes Two', 'compute check');
    for (const line of ['compute remove local', 'install-skills --agent claude', 'doctor']) await this.once(line);
    await this.once(`harness add puppet -- sh -c '${PUPPET}'`, { label: 'harness add' });
  }

  private async sessions() {
    const { world } = this;
    const { id, worktree } = JSON.parse(await this.once('session new --harness puppet --json', { bulk: FILES }));
    this.session = id;
    const token = join(world.home, 'agents', `${id}.token`);
    await expect.poll(() => existsSync(token) && readFileSync(token, 'utf8')).toBeTruthy();
    world.write({ 'src/0/0/0.py': 'value = "edited"\n' }, worktree);
    await this.once(`session send ${id} Hello`);
    expect(await this.once('hook next', { as: id })).toContain('Hello');
    await this.once('hook end', { as: id, stdin: 'Done.' });
    await this.each('session list', 'session show past000001', `session screen ${id} --scrollback`);
    await this.each(`session rename ${id} Puppet`, `session allow ${id} 0`, `session interrupt ${id}`);
    await this.once(`session diff ${id}`, { bulk: FILES });

    const helper = (await this.once('agent spawn Look --no-wake', { as: id, bulk: FILES })).trim();
    await this.each('agent list', 'agent queue');
    await this.once(`agent cancel ${helper}`, { bulk: FILES });
    await this.once(`session delete ${helper}`, { bulk: FILES });

    const printed = JSON.parse(await this.once('--print Hello --harness scripted --json', { bulk: FILES }));
    this.printed = printed.sessionId;
    expect(printed.reply).toContain('Hello');
    expect(await this.once(`--print Again --session ${this.printed}`)).toContain('Again');
    for (const verb of ['resume', 'stop', 'archive', 'unarchive']) await this.once(`session ${verb} ${this.printed}`);
  }

  private async experiments() {
    const as = this.session;
    await this.each('projects', 'project view', 'project tree', 'project headline', 'project edit --name Study');
    await this.each('exp status variant-3', 'exp desc variant-3 --set Notes', 'exp diff variant-3', 'exp compare');
    await this.each('runs', 'runs --experiment variant-3', 'artifacts', 'exp freeze variant-3');
    await this.each('metrics variant-3', 'metrics variant-3 --csv', 'logs baseline');
    await this.once('runs --json', { bulk: RUNS });
    await this.once('exp wait --project', { bulk: RUNS });
    for (const line of ['logs baseline --numbers', 'logs baseline --grep Traceback', 'exp curves baseline'])
      await this.once(line, { bulk: LOG });
    await this.once('metrics baseline', { bulk: LOG });
    await this.each('exp curves variant-3 --overlay');
    await this.once('metrics baseline', { label: 'metrics baseline, again' });

    await this.once('create-experiment --title Fresh --parent variant-3');
    const { id } = JSON.parse(await this.once('exp run fresh --force --no-wake --json', { as, bulk: FILES }));
    this.run = id;
    await this.once('exp approve fresh');
    expect(await this.once('exp wait fresh', { bulk: FILES })).toBe(`${id} done\n`);
    await this.each(`manifest ${id}`, `manifest ${id} --verify`, `fetch ${id}`);
    await this.once('exp run fresh --force', { as, bulk: FILES });
    await this.once('exp wake fresh', { as });
  }

  private async literature() {
    const { world } = this;
    const { pages } = await world.json(['paper', 'pmid:3', '--page', '2']);
    const report = `They say "${pages[0].text.split('\n')[0]}" [p. 2](https://pubmed.ncbi.nlm.nih.gov/3/#page=2).
The loss was [1.30](orx:run/run0000030#L30).\n`;
    const pdf = () => writePdf(Array.from({ length: 15 }, randomPage));
    world.write({ 'report.md': report, 'one.pdf': pdf(), 'two.pdf': pdf() }, join(world.home, 'desk'));
    await this.each('library', 'paper pmid:3', 'paper pmid:3 --find w1', 'discover library w500 w600');
    await this.each('discover library w2 w3');
    for (const line of ['discover all sleep', 'paper 2101.10000', 'cite 2101.10000']) await this.once(line);
    for (const line of ['paper ../desk/one.pdf', 'library add ../desk/two.pdf']) await this.once(line);
    await this.each('check ../desk/report.md', 'export ../desk/report.md ../exported --overwrite');
  }

  private async views() {
    const { world, session } = this;
    let terminal!: Terminal;
    const until = (expected: string | RegExp, keys = '', isShown = true) =>
      new Promise<void>((resolve, reject) => {
        const timer = setTimeout(() => reject(new Error(`Waited for ${expected} in:\n${terminal.text}`)), 30_000);
        const listener = terminal.emulator.terminal.onWriteParsed(() => {
          if (Boolean(terminal.text.match(expected)) !== isShown) return;
          listener.dispose();
          clearTimeout(timer);
          resolve();
        });
        terminal.type(keys);
      });
    await this.measure({ label: 'first frame', argv: ['up'] }, ROUNDS, async () => {
      terminal?.pty.kill('SIGTERM');
      await terminal?.exited;
      terminal = new Terminal(world, [process.execPath, orxProgram, 'up', '--session', session], {
        columns: 200,
        rows: 50,
      });
      return timed(() => until('said 900'));
    });

    /** `keys` are a line for the command bar, or one key after the leader. */
    const open = (view: string, keys: string, expected: string | RegExp, bulk?: string) =>
      this.measure({ label: `${view} view: ${keys.replace(session, 'ID')}`, view, bulk }, ROUNDS, async () => {
        if (keys.length > 1) await until(`: ${keys}`, `${LEADER}:${keys}`);
        await delay(SETTLE_MS);
        const time = await timed(() => until(expected, keys.length > 1 ? '\r' : LEADER + keys));
        await until(expected, view === 'new-session' ? '\x1b[27u' : 'q', false);
        return time;
      });
    await open('experiments', 'e', /variant-\d/);
    await open('run', 'logs baseline', 'total time');
    await open('artifacts', 'artifacts', /report-\d/);
    await open('library', 'l', /\d papers/);
    await open('discover', 'discover library w50 w60', /\d results/);
    await open('paper', 'paper pmid:3', / w1 /);
    await open('findings', 'check ../desk/report.md', '2 ok');
    await open('diff', 'd', 'edited', FILES);
    await open('scrollback', '[', 'Scrollback');
    await open('approval', 'a', 'Approve this run');
    await open('new-session', 'n', 'New session');
    await open('text', 'session list', 'HARNESS');
    await open('text', 'runs', 'launched');
    await open('text', 'exp compare', 'log line');
    await open('text', 'exp status variant-3', 'orx/variant-3');
    await this.measure({ label: 'command bar: completing', view: 'bar' }, ROUNDS, async () => {
      await until(': exp run', `${LEADER}:exp run`);
      await delay(SETTLE_MS);
      const time = await timed(() => until('Variant 1', ' '));
      await until('Variant 1', '\x1b[27u', false);
      return time;
    });
    await until(': --print', `${LEADER}:--print Barred --session ${this.printed}`);
    await this.measure({ label: 'command bar: --print', view: 'bar', bulk: 'a whole turn' }, 1, () =>
      timed(() => until('heard: Barred', '\r')),
    );
    terminal.pty.kill('SIGTERM');
  }

  private async tidying() {
    await this.once('exp cancel fresh');
    await this.once('exp adopt variant-3', { bulk: FILES });
    await this.once('project edit --protect job.sh', { bulk: 'every commit' });
    // Reading the long log has been timed already.
    truncateSync((await this.world.ok(['logs', 'baseline', '--path'])).stdout.trim(), 10_000);
    await this.once('project edit --metric accuracy', { bulk: 'every short log' });
    await this.once('prune');
    await this.once('prune --older-than 0', { bulk: RUNS });
    await this.once(`prune ${this.run} --yes`, { bulk: FILES });
    await this.once('down');
  }
}
