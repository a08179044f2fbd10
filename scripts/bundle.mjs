// Bundles the program into dist/. Start-up is several times faster than loading the modules one by one.
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const require = createRequire(import.meta.url);
const root = fileURLToPath(new URL('..', import.meta.url));
const unbundled = ['@xterm/addon-unicode-graphemes', 'better-sqlite3', 'node-pty', '@hyzyla/pdfium'];

/** @param {string} folder @returns {string[]} */
const filesIn = (folder) =>
  fs.readdirSync(path.join(root, folder), { recursive: true, encoding: 'utf8' }).map((name) => path.join(folder, name));

/** @returns {string} a fingerprint of everything that the bundle is made from */
function sourceStamp() {
  const hash = createHash('sha256').update(root);
  for (const file of [
    'cli.tsx',
    'package.json',
    'scripts/bundle.mjs',
    ...['components', 'source', 'store'].flatMap(filesIn),
  ]) {
    if (path.extname(file)) hash.update(file).update(fs.readFileSync(path.join(root, file)));
  }
  return hash.digest('hex').slice(0, 16);
}

const widthModule = path.join(root, 'source/text/width.ts');
/** @type {import('esbuild').Plugin} */
const lazyStringWidth = {
  name: 'lazy-string-width',
  setup: (build) =>
    build.onResolve({ filter: /^string-width$/ }, ({ importer }) =>
      importer === widthModule ? undefined : { path: widthModule },
    ),
};

/** @param {string} outdir @param {string} packageRoot where the bundle finds skills/ and its unbundled libraries, from outdir */
async function bundle(outdir, packageRoot) {
  const { build } = await import('esbuild');
  const { version } = require('../package.json');
  /** @type {import('esbuild').BuildOptions} */
  const common = {
    absWorkingDir: root,
    bundle: true,
    platform: 'node',
    target: 'node20',
    jsx: 'automatic',
    // Names stay, for the stack traces in supervisor.log.
    minifyWhitespace: true,
    minifySyntax: true,
    outdir,
    logLevel: 'warning',
  };
  const define = {
    ORX_VERSION: JSON.stringify(version),
    ORX_PACKAGE_ROOT: JSON.stringify(packageRoot),
    'process.env.NODE_ENV': '"production"',
    'process.env.DEV': '"false"',
  };
  const programs = filesIn('source').filter((file) => /\.(main|worker)\.ts$/.test(file));
  await build({
    ...common,
    entryPoints: ['components/workbench/tui.tsx', 'source/commands/standalone.ts', ...programs],
    entryNames: '[name]',
    outExtension: { '.js': '.mjs' },
    format: 'esm',
    splitting: true,
    plugins: [lazyStringWidth],
    inject: ['source/text/segmenter.ts'],
    // V8 builds the tables of such a literal while it parses the file, even where the code never runs.
    supported: { 'regexp-set-notation': false, 'regexp-unicode-property-escapes': false },
    external: [...unbundled, 'react-devtools-core', 'bufferutil', 'utf-8-validate'],
    define: { ...define, ORX_BUNDLE_DIRECTORY: 'import.meta.dirname' },
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
  });
  await build({
    ...common,
    entryPoints: ['cli.tsx'],
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
    minify: true,
    define: { ...define, ORX_BUNDLE_DIRECTORY: '__dirname' },
  });
}

/** @param {string} folder @returns {boolean} */
function isWritable(folder) {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Builds when the sources have changed. @param {string} [elsewhere] the folder to use if the package cannot be written @returns {Promise<string>} */
export async function ensureBundle(elsewhere) {
  const stamp = sourceStamp();
  const inPlace = !elsewhere || isWritable(root);
  const target = inPlace ? path.join(root, 'dist') : elsewhere;
  const isCurrent = () => fs.existsSync(path.join(target, `${stamp}.stamp`));
  if (isCurrent()) return target;

  // Built aside and renamed, because several first starts may race.
  const draft = `${target}.draft-${randomUUID()}`;
  await bundle(draft, inPlace ? '..' : root);
  if (!inPlace)
    fs.symlinkSync(path.join(require.resolve('node-pty/package.json'), '../..'), path.join(draft, 'node_modules'));
  fs.writeFileSync(path.join(draft, `${stamp}.stamp`), '');
  if (!isCurrent()) fs.rmSync(target, { recursive: true, force: true });
  try {
    fs.renameSync(draft, target);
  } catch (error) {
    if (!isCurrent()) throw error;
    fs.rmSync(draft, { recursive: true });
  }
  return target;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await ensureBundle();
