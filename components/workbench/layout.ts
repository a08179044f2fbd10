/** The arrangement of panes, and the changes that keys make to it. */
import type { ViewTarget } from '../../source/supervisor/protocol.ts';
import type { Rect } from '../../source/terminal/compositor.ts';
import { views } from '../views.ts';
import {
  MOST_PANES,
  newPane,
  openView,
  type Pane,
  panesOf,
  placePanes,
  replacePane,
  restoreTree,
  type SavedTree,
  saveTree,
  type Tree,
} from './panes.ts';

export type Size = { columns: number; rows: number };
export type Placement = { sidebar?: Rect; panes: [Pane, Rect][] };
export type SavedLayout = { tree: SavedTree; focused: number };

export const LEAST_SIZE: Size = { columns: 20, rows: 6 };
const LEAST_PANE = { width: 20, height: 5 };
const LEAST_FOR_FORMS = { width: 50, height: 16 };
/** A view opens beside a session only when both then have this many columns. */
const COMFORTABLE_WIDTH = 56;

export const inside = ({ x, y, width, height }: Rect): Rect => ({
  x: x + 1,
  y: y + 1,
  width: width - 2,
  height: height - 2,
});

const staysOpen = ({ name }: ViewTarget): boolean => views[name]?.staysOpen === true;

export class Layout {
  focused: Pane;
  isZoomed = false;
  private tree: Tree;

  constructor(
    private readonly size: () => Size,
    private readonly hasSessions: () => boolean,
    saved?: SavedLayout,
  ) {
    this.tree = saved ? restoreTree(saved.tree) : newPane();
    this.focused = this.panes[saved?.focused ?? 0] ?? newPane();
  }

  get panes(): Pane[] {
    return panesOf(this.tree);
  }

  get saved(): SavedLayout {
    return { tree: saveTree(this.tree, staysOpen), focused: this.panes.indexOf(this.focused) };
  }

  /** The first and last rows are the header and the bottom line, so toasts and the command bar never resize a pane. */
  get placement(): Placement {
    const { columns, rows } = this.size();
    const isSideBySide = placePanes(this.tree, { x: 0, y: 0, width: columns, height: rows }).some(([, { x }]) => x > 0);
    const isEmpty = !this.hasSessions() && !this.panes.some(({ sessionId }) => sessionId);
    const sidebarWidth =
      this.isZoomed || isEmpty || columns < (isSideBySide ? 110 : 70)
        ? 0
        : Math.min(32, Math.max(24, Math.round(columns / 5)));
    const area = { x: sidebarWidth, y: 1, width: columns - sidebarWidth, height: rows - 2 };
    const all = placePanes(this.tree, area);
    // A form or a page of output borrows the whole area rather than be cut off. No session is resized by that.
    const isCovered = this.focused.views.some(({ target }) => !staysOpen(target));
    const least = (pane: Pane): typeof LEAST_PANE =>
      pane === this.focused && isCovered ? LEAST_FOR_FORMS : LEAST_PANE;
    const fits = all.every(([pane, { width, height }]) => width >= least(pane).width && height >= least(pane).height);
    return {
      sidebar: sidebarWidth > 0 ? { ...area, x: 0, width: sidebarWidth } : undefined,
      panes: fits && !this.isZoomed ? all : [[this.focused, area]],
    };
  }

  get focusedRect(): Rect {
    return this.placement.panes.find(([pane]) => pane === this.focused)?.[1] ?? { x: 0, y: 0, width: 0, height: 0 };
  }

  /** Returns why it cannot. */
  split(direction: 'row' | 'column', sessionId?: string): string | undefined {
    if (this.panes.length >= MOST_PANES) return `There are already ${MOST_PANES} panes.`;
    this.isZoomed = false;
    const side = direction === 'row' ? 'width' : 'height';
    if (this.focusedRect[side] < 2 * LEAST_PANE[side]) return 'There is no room for another pane.';
    const second = newPane(sessionId);
    this.tree = replacePane(this.tree, this.focused, { direction, first: this.focused, second }) ?? second;
    this.focused = second;
    return undefined;
  }

  close(pane = this.focused): void {
    const index = this.panes.indexOf(pane);
    this.tree = replacePane(this.tree, pane) ?? newPane();
    if (pane === this.focused) this.focused = this.panes[Math.max(0, index - 1)] ?? pane;
    this.isZoomed = false;
  }

  focusNext(step = 1): void {
    const { panes } = this;
    this.focused = panes.at((panes.indexOf(this.focused) + step) % panes.length) ?? this.focused;
  }

  showSession(sessionId: string): void {
    const { panes, focused } = this;
    const holdsOnlyViews = !focused.sessionId && focused.views.some(({ target }) => staysOpen(target));
    const pane =
      panes.find((other) => other.sessionId === sessionId) ??
      (holdsOnlyViews ? panes.find((other) => other.sessionId) : undefined) ??
      focused;
    pane.sessionId = sessionId;
    pane.views = [];
    this.focused = pane;
  }

  showView(target: ViewTarget): void {
    if (staysOpen(target) && this.focused.sessionId && this.focused.views.length === 0 && !this.isZoomed) {
      const viewPane = this.panes.find((pane) => !pane.sessionId);
      if (viewPane) this.focused = viewPane;
      else if (this.focusedRect.width >= 2 * COMFORTABLE_WIDTH) this.split('row');
    }
    const { views: stack } = this.focused;
    const same = stack.findIndex((view) => staysOpen(target) && JSON.stringify(view.target) === JSON.stringify(target));
    this.focused.views = same >= 0 ? stack.slice(0, same + 1) : [...stack.slice(-20), openView(target)];
  }

  /** Adds a pane for a view without taking the focus: to the right where it is wide enough, else below. */
  showBeside(target: ViewTarget): void {
    const { focused } = this;
    if (this.split(this.focusedRect.width >= 2 * COMFORTABLE_WIDTH ? 'row' : 'column')) return;
    this.focused.views = [openView(target)];
    this.focused = focused;
  }

  back(): void {
    const pane = this.focused;
    const closed = pane.views.pop();
    const isEmptied = pane.views.length === 0 && !pane.sessionId && (!closed || staysOpen(closed.target));
    if (isEmptied && this.panes.length > 1) this.close();
  }
}
