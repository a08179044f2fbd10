import { serveTasks } from '../../platform/task-worker.ts';

const tasks = {
  xml: async ({ text, omit }: { text: string; omit: string[] }) =>
    (await import('./parse-xml.ts')).parseXml(text, omit),
  bibtex: async ({ text, keys }: { text: string; keys?: string[] }) =>
    (await import('./parse-bibtex.ts')).parseBibtex(text, keys),
};

export type FormatTasks = typeof tasks;

serveTasks(tasks);
