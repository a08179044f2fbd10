import { useContext, useEffect, useState } from 'react';
import { messageOf } from '../../source/platform/failure.ts';
import { useHost, VisibleContext } from './host.ts';
import { paced } from './paced.ts';

export type CommandState<Data> = { data?: Data; error?: string; notes: string[]; isLoading: boolean };

/** A command's data, fetched again whenever one of the store's `topics` changes. While new arguments load, the old data stays. */
export function useCommand<Data>(argv: string[] | undefined, topics: string[] = []): CommandState<Data> {
  const host = useHost();
  const [state, setState] = useState<CommandState<Data>>({ notes: [], isLoading: argv !== undefined });
  const isPaused = !useContext(VisibleContext) && topics.length > 0;
  const request = JSON.stringify({ argv, topics });

  useEffect(() => {
    const { argv, topics }: { argv?: string[]; topics: string[] } = JSON.parse(request);
    if (!argv || isPaused) return;
    const stopped = new AbortController();
    let shown = '';
    const show = (next: CommandState<Data>): void => {
      const key = JSON.stringify(next);
      if (key !== shown && !stopped.signal.aborted)
        setState((old) => ({ data: next.error ? undefined : old.data, ...next }));
      shown = key;
    };
    const load = paced(async () => {
      if (stopped.signal.aborted) return;
      const notes: string[] = [];
      try {
        const onPartial = (data: unknown): void => show({ data: data as Data, notes: [...notes], isLoading: true });
        const data = await host.query<Data>(argv, {
          signal: stopped.signal,
          onNote: (text) => notes.push(text),
          onPartial,
        });
        show({ data, notes, isLoading: false });
      } catch (error) {
        show({ error: messageOf(error), notes, isLoading: false });
      }
    });
    load();
    const unsubscribe = host.onChanged(
      (changed) => topics.some((topic) => changed.includes(topic) || changed.includes('*')) && load(),
    );
    return () => {
      stopped.abort();
      unsubscribe();
    };
  }, [host, request, isPaused]);

  return state;
}
