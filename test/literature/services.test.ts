import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, get } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { publicLookup } from '../../source/literature/services/addresses.ts';
import { createWorld } from '../support/world.ts';
import { writePdf } from './support/pdf.ts';
import { serveLiterature } from './support/services.ts';

const paper = { doi: '10.1234/a', pmid: '1', title: 'Sleep' };

test('a spent daily budget fails at once and names the key, which appears nowhere', async () => {
  const world = createWorld();
  const services = await serveLiterature(world, [paper]);
  const spent = { status: 429, headers: { 'retry-after': '30000' }, body: { message: 'Insufficient budget.' } };
  services.on(/openalex\/works$/, (url) => (url.searchParams.has('api_key') ? undefined : spent));
  for (const _ of [1, 2])
    expect(await world.orx(['discover', 'openalex', 'sleep'])).toMatchObject({
      code: 4,
      stderr: expect.stringMatching(/daily budget is spent.*OPENALEX_API_KEY.*8h/),
    });
  expect(services.requests).toHaveLength(1);

  Object.assign(world.env, { OPENALEX_API_KEY: 'secret-one', NCBI_API_KEY: 'secret-two' });
  services.on(/esearch/, (url) => ({
    status: 429,
    body: { error: 'API rate limit exceeded', 'api-key': url.searchParams.get('api_key') },
  }));
  const { stdout, stderr } = await world.ok(['discover', 'all', 'sleep'], { as: (await world.agent()).id });
  expect(stdout).toContain('doi:10.1234/a');
  expect(stderr).toMatch(/PubMed is limiting requests.*NCBI_API_KEY/);
  expect(services.asked(/esearch/).map((url) => url.searchParams.get('api_key'))).toEqual(Array(3).fill('secret-two'));
  const files = readdirSync(world.data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(
    [stdout, stderr, ...files.map((file) => readFileSync(join(file.parentPath, file.name), 'latin1'))].join(),
  ).not.toContain('secret-');
});

test('rate limits hold across callers, and Retry-After is honoured', async () => {
  const world = createWorld();
  const services = await serveLiterature(world, [
    paper,
    ...[1, 2, 3].map((n) => ({ arxiv: `2101.0000${n}`, title: `Paper ${n}` })),
  ]);
  await world.ok(['cite', '2101.00001', '2101.00002', '2101.00003']);
  expect(services.asked(/arxiv/)).toHaveLength(1);

  const times = (path) => services.requests.filter(({ url }) => path.test(url.pathname)).map(({ at }) => at);
  const started = performance.now();
  await Promise.all([1, 2, 3].map(() => world.ok(['discover', 'pubmed', 'sleep'])));
  expect(times(/pubmed/)[5] - started).toBeGreaterThan((5 * 1000) / 3);

  services.on(/openalex/, () =>
    times(/openalex/).length === 1 ? { status: 503, headers: { 'retry-after': '1' } } : undefined,
  );
  expect(await world.json(['discover', 'openalex', 'sleep'])).toHaveLength(1);
  expect(times(/openalex/)[1] - times(/openalex/)[0]).toBeGreaterThan(990);
});

test('no link or redirect from a reply leads to a private address that the user did not configure', async () => {
  const world = createWorld();
  const inside = await serveLiterature({ env: {} }, [{ title: 'Private', pages: ['Private words of an intranet.'] }]);
  const { port } = new URL(inside.origin);
  world.write({ 'secret.pdf': 'x' });
  const services = await serveLiterature(world);
  const links = [
    ...['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]'].map(
      (host) => `http://${host}:${port}/files/0.pdf`,
    ),
    `${services.origin}/moved`,
    `file://${world.project}/secret.pdf`,
  ];
  services.on(/moved/, { status: 302, headers: { location: links[0] } });
  services.papers.push(...links.map((pdfUrl, index) => ({ openalex: `W${index + 1}`, title: 'Bait', pdfUrl })));
  for (const [index, link] of links.entries())
    expect((await world.json(['paper', `W${index + 1}`])).limitation).toMatch(
      link.startsWith('file') ? 'not a plain http(s)' : 'private address',
    );
  expect(inside.requests).toEqual([]);
});

test('a name that resolves to a private address only when it is connected to is refused there', async () => {
  const inside = await serveLiterature({ env: {} });
  const request = get(`http://localhost:${new URL(inside.origin).port}/`, { lookup: publicLookup, agent: false });
  expect((await once(request, 'error'))[0].message).toContain('private address');
  expect(inside.requests).toEqual([]);
});

test("requests go through the caller's proxy", async () => {
  const world = createWorld();
  const services = await serveLiterature(world, [paper]);
  const tunnels = [];
  const proxy = createServer().on('connect', (request, client) => {
    tunnels.push(request.url);
    const target = connect(Number(new URL(services.origin).port), '127.0.0.1', () =>
      client.write('HTTP/1.1 200 OK\r\n\r\n'),
    );
    client
      .on('error', () => {})
      .pipe(target.on('error', () => {}))
      .pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const env = { HTTP_PROXY: `127.0.0.1:${proxy.address().port}` };
  await world.ok(['discover', 'openalex', 'sleep'], { env: { ...env, NO_PROXY: '127.0.0.1' } });
  expect(tunnels).toEqual([]);
  expect(await world.json(['discover', 'openalex', 'sleep'], { env })).toHaveLength(1);
  expect(tunnels).toEqual([new URL(services.origin).host]);
});

test('a download may be redirected and compressed, but not oversized, cut short or endless', async () => {
  const world = createWorld();
  const services = await serveLiterature(world);
  const pdf = writePdf(['The words of the paper.']);
  const replies = {
    good: { status: 301, headers: { location: '/packed' } },
    huge: { headers: { 'content-length': String(2 ** 30) } },
    cut: { body: pdf.subarray(0, -100) },
    scan: { body: writePdf(['']) },
    loop: { status: 302, headers: { location: '/loop' } },
    packed: { headers: { 'content-encoding': 'gzip' }, body: gzipSync(pdf) },
  };
  services.on(/^\/\w+$/, ({ pathname }) => replies[pathname.slice(1)]);
  const open = (name) => {
    const openalex = `W${services.papers.length + 1}`;
    services.papers.push({ openalex, title: name, pdfUrl: `${services.origin}/${name}` });
    return world.json(['paper', openalex]);
  };
  expect((await open('good')).pages).toMatchObject([{ text: 'The words of the paper.' }]);
  for (const [name, problem] of Object.entries({
    huge: 'limit of 100 MB',
    cut: 'truncated',
    scan: 'is a scan',
    loop: 'without end',
  }))
    expect(await open(name)).toMatchObject({ kind: 'abstract', limitation: expect.stringContaining(problem) });
});
