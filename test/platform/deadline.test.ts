import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { within } from '../../source/platform/deadline.ts';

test('a deadline beside another signal still passes after a garbage collection', async () => {
  setFlagsFromString('--expose-gc');
  let aborted!: Promise<unknown>;
  const result = within({ ms: 100, late: () => 'late', signal: new AbortController().signal }, (signal) => {
    aborted = once(signal, 'abort');
    return new Promise(() => {});
  });
  setImmediate(runInNewContext('gc'));
  expect(await result).toBe('late');
  await aborted;
});
