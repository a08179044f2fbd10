import { expect, test } from 'vitest';
import { present } from '../../source/commands/present.ts';

test.each([0, 1, 250, 251, 1000])('a list of %d prints as one JSON document, however it is sliced', async (length) => {
  const data = Array.from({ length }, (_, id) => ({ id, nested: [id, '\n]'] }));
  let printed = '';
  for await (const text of present({ text: String } as never, data, { json: true } as never)) printed += text;
  expect(printed).toBe(`${JSON.stringify(data, null, 2)}\n`);
});
