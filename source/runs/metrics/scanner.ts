/** Turns a log's bytes into points, each with its series, step and line. Its position can be saved, and resumed as the log grows. */
import { AT_SIGN, BACKSPACE, ESCAPE, NEWLINE, OPEN, OPEN_SQUARE, RETURN } from './bytes.ts';
import type { Label } from './labels.ts';
import { PairReader } from './pairs.ts';
import { FRAME_MARK, type Quotation, quotationAfter, WARNING_MARK } from './quoted-source.ts';

/** Where one metric has got to. The sink reads the newest point's `series`, `step` and `line` from it. */
export type Track = {
  name: string;
  /** The name without a split that only its line implies. */
  written: string;
  series: number;
  step: number | null;
  line: number;
  /** The line's number, or the redraw within it, that gave the newest point. */
  segment: number;
  /** What it is counted in, and the count and epoch as the log gave them. */
  unit: 'none' | 'step' | 'epoch';
  count: number;
  epoch: number;
  /** The steps of earlier epochs, where the log counts afresh in each, and of the current one. */
  carried: number;
  epochLength: number;
};

export type ScanPosition = {
  /** The bytes read, which end with a newline or carriage return unless `isInLongLine`. */
  offset: number;
  line: number;
  segment: number;
  isInLongLine: boolean;
  quotation: Quotation | null;
  unit: Track['unit'];
  step: number;
  stepTotal: number;
  epoch: number;
  tracks: Track[];
  /** The first metrics met, wanted or not. */
  names: string[];
};

/** `isRedraw` says that a progress bar has replaced the track's last point. */
export type PointSink = (track: Track, value: number, isRedraw: boolean) => void;

const LISTED_NAMES = 500;

export const startOfLog = (): ScanPosition => ({
  offset: 0,
  line: 1,
  segment: 0,
  isInLongLine: false,
  quotation: null,
  unit: 'none',
  step: -1,
  stepTotal: 0,
  epoch: -1,
  tracks: [],
  names: [],
});

export class MetricScanner {
  private readonly pairs = new PairReader();
  private readonly listed: Set<string>;
  /** Each wanted metric's place among the position's tracks. */
  private readonly slots: Map<string, number>;
  private plain = Buffer.alloc(0);

  constructor(
    readonly position: ScanPosition,
    private readonly isWanted: (name: string) => boolean,
    private readonly sink: PointSink,
  ) {
    this.listed = new Set(position.names);
    this.slots = new Map(position.tracks.map(({ name }, slot) => [name, slot]));
  }

  /** Reads the whole lines and redraws in `bytes`, which begin at the position's offset. */
  push(bytes: Buffer): void {
    const { position } = this;
    let start = 0;
    const find = (mark: number | string, from: number): number => {
      const at = bytes.indexOf(mark, from);
      return at < 0 ? bytes.length : at;
    };
    let [newline, redraw, colour, backspace, frame, warning] = [-1, -1, -1, -1, -1, -1];
    for (;;) {
      if (newline < start) newline = find(NEWLINE, start);
      if (redraw < start) redraw = find(RETURN, start);
      if (colour < start) colour = find(ESCAPE, start);
      if (backspace < start) backspace = find(BACKSPACE, start);
      if (frame < start) frame = find(FRAME_MARK, start);
      if (warning < start) warning = find(WARNING_MARK, start);
      const end = Math.min(newline, redraw);
      if (end === bytes.length) break;
      if (position.isInLongLine) position.isInLongLine = false;
      else if (position.quotation || frame < end || warning < end) this.readUnquoted(bytes, start, end);
      else if (colour < end || backspace < end) this.readPlain(bytes, start, end);
      else if (end > start) this.readSegment(bytes, start, end);
      if (end === newline) position.line++;
      start = end + 1;
    }
    position.offset += start;
  }

  /** Passes over part of a line that is too long to hold. */
  skip(length: number): void {
    this.position.offset += length;
    this.position.isInLongLine = true;
  }

  private readUnquoted(bytes: Buffer, start: number, end: number): void {
    const { position } = this;
    // The empty segment inside a CRLF.
    if (end === start && bytes[end] === NEWLINE) return;
    const line = bytes.toString('latin1', start, end);
    const { indent = '', lines = 0 } = position.quotation ?? {};
    if (lines > 0 && line.startsWith(indent)) {
      position.quotation = { indent, lines: lines - 1 };
      return;
    }
    const opened = quotationAfter(line);
    position.quotation = opened?.quotation ?? null;
    this.readPlain(bytes, start, start + (opened?.ownLength ?? line.length));
  }

  private readPlain(bytes: Buffer, start: number, end: number): void {
    if (this.plain.length <= end - start) this.plain = Buffer.alloc(2 * (end - start) + 1);
    let length = 0;
    for (let at = start; at < end; at++) {
      if (bytes[at] === ESCAPE) {
        if (bytes[++at] === OPEN_SQUARE) for (at++; at < end && (bytes[at] as number) < AT_SIGN; ) at++;
        else if (bytes[at] === OPEN) at++;
      } else if (bytes[at] !== BACKSPACE) this.plain[length++] = bytes[at] as number;
    }
    this.plain[length] = NEWLINE;
    this.readSegment(this.plain, 0, length);
  }

  private readSegment(bytes: Buffer, start: number, end: number): void {
    const { pairs, position } = this;
    pairs.read(bytes, start, end);
    const isDated = pairs.step >= 0 || pairs.epoch >= 0;
    let hasMetric = false;
    for (let index = 0; index < pairs.count; index++) hasMetric ||= isDated || !pairs.isDoubtful[index];
    if (!hasMetric && !pairs.isHeading) return;

    position.segment++;
    if (pairs.epoch >= 0) {
      position.epoch = pairs.epoch;
      position.unit = 'epoch';
    }
    const step = pairs.step >= 0 || position.epoch >= 0 ? pairs.step : pairs.counter;
    if (step >= 0) {
      position.step = step;
      position.stepTotal = pairs.stepTotal;
      position.unit = 'step';
    }
    for (let index = 0; index < pairs.count; index++) {
      if (!isDated && pairs.isDoubtful[index]) continue;
      const label = pairs.labels[index] as Label;
      if (label.slot < -1) label.slot = this.slotOf(label);
      if (label.slot >= 0) this.advance(position.tracks[label.slot] as Track, pairs.values[index] as number, step >= 0);
    }
  }

  private slotOf({ name, written }: Label): number {
    const slot = this.slots.get(name) ?? this.openTrack(name);
    const track = this.position.tracks[slot];
    if (track && written) track.written = written;
    return slot;
  }

  private openTrack(name: string): number {
    const { names, tracks } = this.position;
    if (names.length < LISTED_NAMES && !this.listed.has(name)) names.push(name);
    if (names.length < LISTED_NAMES) this.listed.add(name);
    if (!this.isWanted(name)) return -1;
    const track: Track = {
      name,
      written: name,
      series: 1,
      step: null,
      line: 0,
      segment: 0,
      unit: 'none',
      count: -1,
      epoch: -1,
      carried: 0,
      epochLength: 0,
    };
    this.slots.set(name, tracks.length);
    return tracks.push(track) - 1;
  }

  private advance(track: Track, value: number, hasOwnStep: boolean): void {
    const { unit, step, stepTotal, epoch, line, segment } = this.position;
    const { step: previousStep, series: previousSeries } = track;
    // An epoch's summary of a metric that is logged by step stays at the last step.
    if (unit === 'step' || (unit === 'epoch' && track.unit !== 'step')) {
      const count = unit === 'step' ? step : epoch;
      const isNextEpoch = unit === 'step' && epoch > track.epoch && track.epoch >= 0;
      if (unit !== track.unit) track.carried = 0;
      else if (isNextEpoch && (count < track.count || (count === track.count && !hasOwnStep)))
        track.carried += track.epochLength;
      else if (count < track.count) {
        track.series++;
        track.carried = 0;
      }
      track.unit = unit;
      track.count = count;
      track.epoch = epoch;
      track.epochLength = Math.max(count, stepTotal);
      track.step = track.carried + count;
    }
    const isSamePoint = track.line === line && track.step === previousStep && track.series === previousSeries;
    const isRedraw = isSamePoint && track.segment !== segment;
    track.line = line;
    track.segment = segment;
    this.sink(track, value, isRedraw);
  }
}
