import { useRef, useState } from 'react';
import { useKeys } from './use-keys.ts';

/** With `rowsAbove`, the list scrolls so that this many stand above the selected one. */
export type Selection = { index: number; top: number; select(index: number, rowsAbove?: number): void };

/** The first row to show so that `index` is in view, moving as little as possible from `top`. */
export const scrolledTo = (index: number, top: number, count: number, height: number): number =>
  Math.max(0, Math.min(Math.max(top, index - height + 1), index, count - height));

/** A cursor over `count` rows of which `height` fit, with the usual keys. An `initial` of Infinity stays on the last row as rows are added. */
export function useSelection(count: number, height: number, initial = 0): Selection {
  const [wanted, setWanted] = useState(initial);
  const top = useRef(0);
  const index = Math.max(0, Math.min(wanted, count - 1));
  top.current = scrolledTo(index, top.current, count, height);
  const move = (rows: number, scrolls = false): void => {
    if (scrolls) top.current = Math.max(0, top.current + rows);
    setWanted(Math.max(0, Math.min(index + rows, count - 1)));
  };
  useKeys([
    { keys: ['j', 'down'], shownAs: 'j/k', label: 'move', run: () => move(1) },
    { keys: ['k', 'up'], run: () => move(-1) },
    { keys: ['wheeldown'], run: () => move(3, true) },
    { keys: ['wheelup'], run: () => move(-3, true) },
    { keys: ['pagedown', 'space', 'ctrl+f', 'ctrl+d'], run: () => move(height - 1, true) },
    { keys: ['pageup', 'ctrl+b', 'ctrl+u'], run: () => move(1 - height, true) },
    { keys: ['g', 'home'], run: () => setWanted(0) },
    { keys: ['G', 'end'], run: () => setWanted(Number.POSITIVE_INFINITY) },
  ]);
  const select = (row: number, rowsAbove?: number): void => {
    if (rowsAbove !== undefined) top.current = row - rowsAbove;
    setWanted(row);
  };
  return { index, top: top.current, select };
}
