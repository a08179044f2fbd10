/** Finds the labelled numbers on one line. It works on bytes and allocates little, since logs reach gigabytes. */
import {
  CLOSE,
  CLOSE_CURLY,
  CLOSE_SQUARE,
  COLON,
  DOUBLE_QUOTE,
  EQUALS,
  GREATER,
  JOINER,
  LETTER,
  LOWER_S,
  LOWER_T,
  MINUS,
  OPEN,
  OPEN_CURLY,
  OPEN_SQUARE,
  OTHER,
  PERCENT,
  QUOTE,
  SLASH,
  SPACE,
  TAB,
} from './bytes.ts';
import { LabelCache } from './label-cache.ts';
import { type Label, metricName, type Tie } from './labels.ts';
import { isDigit, NumberReader } from './numbers.ts';

const LONGEST_LABEL = 120;
const LONGEST_REMARK = 16;
const DEEPEST_NESTING = 8;
const LONGEST_SPLIT = 28;
const SPLIT_KEY = /^(split|phase|stage|mode)$/;
const WRAPPER = /^(tensor|array|np\.\w+|tf\.tensor)\(/i;

/** Beyond ASCII, every character is a letter but for symbols, bars and emoji. */
const CLASSES = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  if (/[A-Za-z_]/.test(character) || (byte >= 0xc3 && byte < 0xef && byte !== 0xe2)) return LETTER;
  return /[\d./@~$^\\-]/.test(character) ? JOINER : OTHER;
});

function endOfWord(bytes: Buffer, start: number): number {
  const classes = CLASSES;
  for (let at = start; ; at++) {
    const byte = bytes[at] as number;
    if (classes[byte] !== OTHER) continue;
    // 0xc2 0xb2 is the `²` of `R²`.
    const isInsideLetter = (byte >= 0x80 && byte < 0xc0) || (byte === 0xc2 && bytes[at + 1] === 0xb2);
    if (!isInsideLetter && !(byte === QUOTE && bytes[at + 1] === LOWER_S && bytes[at + 2] === SPACE)) return at;
  }
}

/** Also skips the `│` between the cells of a table. */
function skipSpaces(bytes: Buffer, start: number): number {
  for (let at = start; ; at++) {
    if (bytes[at] === 0xe2 && bytes[at + 1] === 0x94 && bytes[at + 2] === 0x82) at += 2;
    else if (bytes[at] !== SPACE && bytes[at] !== TAB) return at;
  }
}

/** The end of a `->`, `-->` or `→`; otherwise `start`. */
function endOfArrow(bytes: Buffer, start: number): number {
  if (bytes[start] === 0xe2 && bytes[start + 1] === 0x86 && bytes[start + 2] === 0x92) return start + 3;
  let at = start;
  while (bytes[at] === MINUS) at++;
  return at > start && bytes[at] === GREATER ? at + 1 : start;
}

/** The end of the `(%)` in `accuracy (%): 93`; otherwise `start`. */
function endOfRemark(bytes: Buffer, start: number): number {
  const open = bytes[start] === SPACE ? start + 1 : start;
  if (bytes[open] !== OPEN) return start;
  for (let at = open; at < open + LONGEST_REMARK && (bytes[at] as number) >= SPACE; at++)
    if (bytes[at] === CLOSE) return bytes[at + 1] === COLON || bytes[at + 1] === EQUALS ? at + 1 : start;
  return start;
}

export class PairReader {
  count = 0;
  readonly labels: Label[] = [];
  readonly values: number[] = [Number.NaN];
  /** True for a pair that only a step on the same line makes believable, such as `mfu 3`. */
  readonly isDoubtful: boolean[] = [];
  /** Each is -1 where the line has none. `counter` is a progress bar's. */
  step = -1;
  epoch = -1;
  counter = -1;
  stepTotal = 0;
  /** The line opens with its step or epoch, so that counts even with no metric beside it. */
  isHeading = false;
  private readonly number = new NumberReader();
  private readonly cache = new LabelCache();
  /** The prefix of keys in each object that is open, such as `val/`. */
  private readonly scopes: string[] = [];
  private nextScope = '';
  /** The `val_` of `[val] loss: 1`, without which training and validation would be one curve. */
  private split = '';
  private firstWord = -1;

  /** `bytes[end]` must be a newline or carriage return. */
  read(bytes: Buffer, start: number, end: number): void {
    this.count = this.stepTotal = 0;
    this.step = this.epoch = this.counter = this.firstWord = -1;
    this.isHeading = false;
    this.split = '';
    if (this.scopes.length > 0) this.scopes.length = 0;
    let at = bytes[start] === OPEN_SQUARE ? this.readRound(bytes, start) : start;
    let labelStart = -1;
    let labelEnd = -2;
    while (at < end) {
      const byte = bytes[at] as number;
      if (byte === SPACE) at++;
      else if (CLASSES[byte] === LETTER) {
        if (at !== labelEnd + 1 || bytes[labelEnd] !== SPACE) labelStart = at;
        if (this.firstWord < 0) this.firstWord = at;
        labelEnd = endOfWord(bytes, at);
        at = labelEnd - labelStart > LONGEST_LABEL ? labelEnd : this.readValue(bytes, labelStart, labelEnd);
      } else if (CLASSES[byte] === JOINER) {
        if (isDigit(byte) && this.counter < 0) this.readCounter(bytes, at);
        at = endOfWord(bytes, at);
      } else {
        if (byte === OPEN_CURLY) this.scopes.push(this.nextScope || (this.scopes.at(-1) ?? ''));
        else if (byte === CLOSE_CURLY) this.scopes.pop();
        this.nextScope = '';
        at++;
      }
    }
  }

  /** For words that have no value. */
  private readSplit(bytes: Buffer, start: number, end: number): void {
    if (end - start <= LONGEST_SPLIT)
      this.split = this.cache.labelAt(bytes, start, end, 'none', '').split ?? this.split;
  }

  /** XGBoost's and LightGBM's `[12]` and a tab. */
  private readRound(bytes: Buffer, start: number): number {
    const { number } = this;
    if (!number.read(bytes, start + 1) || !number.isWhole || bytes[number.end] !== CLOSE_SQUARE) return start;
    if (bytes[number.end + 1] !== TAB && bytes[number.end + 2] !== SPACE) return start;
    this.step = number.value;
    return number.end;
  }

  /** tqdm's `45/100 [` or `45it [`, and Keras's `45/100` before any word. */
  private readCounter(bytes: Buffer, start: number): void {
    const { number } = this;
    if (!number.read(bytes, start)) return;
    const isBeforeBracket = bytes[number.end] === SPACE && bytes[number.end + 1] === OPEN_SQUARE;
    if (number.total > 0 ? isBeforeBracket || this.firstWord < 0 : isBeforeBracket && bytes[number.end - 1] === LOWER_T)
      this.counter = number.value;
  }

  /** Returns where to go on: `wordEnd` when the label has no value yet and may have more words. */
  private readValue(bytes: Buffer, start: number, wordEnd: number): number {
    const end = endOfRemark(bytes, wordEnd);
    const isQuoted = (bytes[end] === DOUBLE_QUOTE || bytes[end] === QUOTE) && bytes[start - 1] === bytes[end];
    const mark = skipSpaces(bytes, isQuoted ? end + 1 : end);
    if (bytes[mark] !== COLON && bytes[mark] !== EQUALS) {
      const at = bytes[mark] === OPEN_SQUARE ? mark + 1 : mark;
      if (isQuoted || mark === end || !this.number.read(bytes, at)) {
        const hasMoreWords = mark === end + 1 && CLASSES[bytes[mark] as number] === LETTER;
        if (!hasMoreWords) this.readSplit(bytes, start, end);
        return wordEnd;
      }
      const label = this.labelAt(bytes, start, end, 'space');
      return at > mark && label.kind === 'metric' ? wordEnd : this.record(bytes, label, start, true);
    }
    const tie = isQuoted ? 'quoted' : bytes[mark] === COLON ? 'colon' : 'equals';
    const value = skipSpaces(bytes, mark + 1);
    if (this.number.read(bytes, value) || this.readWrapped(bytes, value))
      return this.record(bytes, this.labelAt(bytes, start, end, tie), start, false);
    if (bytes[value] === OPEN_SQUARE && this.number.read(bytes, value + 1)) {
      const label = this.labelAt(bytes, start, end, tie);
      if (label.kind !== 'metric') return this.record(bytes, label, start, false);
    }
    if (isQuoted && bytes[value] === OPEN_CURLY && this.scopes.length < DEEPEST_NESTING)
      this.nextScope = `${this.scopes.at(-1) ?? ''}${metricName(bytes.toString('utf8', start, end))}/`;
    if (tie === 'colon') this.readSplit(bytes, start, end);
    if (tie !== 'equals' || value > mark + 1) return value;
    // The `val` of `split=val loss=1` is a value, not the next label's first word.
    const valueEnd = endOfWord(bytes, value);
    if (SPLIT_KEY.test(this.labelAt(bytes, start, end, tie).name)) this.readSplit(bytes, value, valueEnd);
    return valueEnd;
  }

  /** `'0.5'`, `tensor(0.5, …)` or `np.float64(0.5)`. */
  private readWrapped(bytes: Buffer, start: number): boolean {
    const byte = bytes[start] as number;
    if (byte === QUOTE || byte === DOUBLE_QUOTE) {
      if (!this.number.read(bytes, start + 1) || bytes[this.number.end] !== byte) return false;
      this.number.end++;
      return true;
    }
    const open = CLASSES[byte] === LETTER ? endOfWord(bytes, start) : start;
    return (
      bytes[open] === OPEN &&
      WRAPPER.test(bytes.toString('latin1', start, open + 1)) &&
      this.number.read(bytes, open + 1)
    );
  }

  /** The `(99%)` after `9912/10000`. */
  private readPercentage(bytes: Buffer, start: number): boolean {
    const open = skipSpaces(bytes, start);
    if (bytes[open] !== OPEN || !this.number.read(bytes, skipSpaces(bytes, open + 1))) return false;
    const sign = skipSpaces(bytes, this.number.end);
    return bytes[sign] === PERCENT && bytes[sign + 1] === CLOSE;
  }

  /** The 0.4 of `loss: 0.9 -> 0.4`. */
  private readNewValue(bytes: Buffer, start: number): boolean {
    const arrow = skipSpaces(bytes, bytes[start] === PERCENT ? start + 1 : start);
    const end = endOfArrow(bytes, arrow);
    return end > arrow && this.number.read(bytes, skipSpaces(bytes, end));
  }

  private record(bytes: Buffer, label: Label, start: number, isBare: boolean): number {
    const { number } = this;
    this.split = label.split ?? this.split;
    const { value, end, total, isWhole } = number;
    if (label.kind === 'metric') {
      if (total > 0 && this.readPercentage(bytes, end)) {
        this.add(label, number.value, isBare && !label.isFamiliar);
        return number.end;
      }
      if (total > 0 || (label.isClock && value > 1e9)) return end;
      const isChange = this.readNewValue(bytes, end);
      this.add(label, isChange ? number.value : value, isBare && (isWhole || !label.isFamiliar));
      if (isChange) return number.end;
    } else if (label.kind !== 'other' && value >= 0 && (isWhole || label.kind === 'epoch') && value < 2 ** 53) {
      if (label.kind === 'epoch') this.epoch = value;
      else if (this.step < 0) {
        this.step = value;
        this.stepTotal = total;
      }
      this.isHeading ||= start === this.firstWord && isBare && label.name === '';
      const isDated = label.name !== '' && bytes[end] === COLON && bytes[end + 1] !== SLASH;
      if (isDated && number.read(bytes, skipSpaces(bytes, end + 1)) && number.total === 0) {
        this.add(label, number.value, false);
        return number.end;
      }
    }
    return end;
  }

  private add(label: Label, value: number, isDoubtful: boolean): void {
    this.labels[this.count] = label;
    this.values[this.count] = value;
    this.isDoubtful[this.count++] = isDoubtful;
  }

  private labelAt(bytes: Buffer, start: number, end: number, tie: Tie): Label {
    const scope =
      tie === 'quoted' && this.scopes.length > 0 ? (this.scopes[this.scopes.length - 1] as string) : this.split;
    return this.cache.labelAt(bytes, start, end, tie, scope);
  }
}
