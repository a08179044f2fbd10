import { expect, test } from 'vitest';
import { examplesIn, PROJECT, pages, runExample } from '../docs/examples.ts';
import { createWorld } from '../support/world.ts';
import { echo } from './conformance/subject.ts';
import { subjects } from './conformance/subjects.ts';

test("the manual's examples that name an agent work as written", async () => {
  const world = createWorld(PROJECT);
  for (const { install } of subjects) await install(world, echo);
  let output = '';
  for (const script of pages.flatMap((page) => examplesIn(page, 'agents'))) {
    await world.ok(['config', 'set', 'harness', 'auto']);
    output += await runExample(world, script);
  }
  expect(output).toMatch(/^Echo: Run the baseline$[\s\S]*installed[\s\S]*^Echo: Run the baseline and report/m);
});
