import { closeSync, openSync, readSync } from 'node:fs';

/** As text, a chunk of twice this size would be a large object to V8, and a search five times as slow. */
const CHUNK_BYTES = 64 * 1024;

/** For a worker: a stream would read on the thread pool, at full priority. Each chunk is overwritten by the next. */
export function* chunksOf(file: string): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const descriptor = openSync(file, 'r');
  try {
    for (let length = readSync(descriptor, buffer); length > 0; length = readSync(descriptor, buffer))
      yield buffer.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}
