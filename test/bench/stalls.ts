// How long the supervisor keeps a person waiting who types all the while.
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { PROTOCOL } from '../../source/supervisor/protocol.ts';
import { timed } from './measure.ts';

const PROBE_MS = 20;

/** Returns the function that stops, and gives the longest wait. */
export function probeStalls(socket: string) {
  const open = () => connect(socket).on('error', () => {});
  const typist = open().resume();
  const send = (message: object) => typist.write(`${JSON.stringify(message)}\n`);
  // The supervisor hangs up on a line that is no message, as soon as its main thread gets to it.
  const knock = () => new Promise((resolve) => open().on('close', resolve).write('\n'));
  let [longest, isOver] = [0, false];
  const probing = (async () => {
    send({ type: 'attach', protocol: PROTOCOL });
    for (; !isOver; await delay(PROBE_MS)) {
      send({ type: 'input', sessionId: '', bytes: '' });
      longest = Math.max(longest, await timed(knock));
    }
    typist.destroy();
    return longest;
  })();
  return () => {
    isOver = true;
    return probing;
  };
}
