/** Reads one number from a log's bytes, and tells it from the start of a date, time, version, path or hash. */
import {
  BAR,
  COLON,
  COMMA,
  DOT,
  LOWER_A,
  LOWER_CASE,
  LOWER_E,
  LOWER_I,
  LOWER_N,
  LOWER_Z,
  MINUS,
  NINE,
  PERCENT,
  PLUS,
  SLASH,
  SPACE,
  UNDERSCORE,
  ZERO,
} from './bytes.ts';

export const isDigit = (byte: number): boolean => byte >= ZERO && byte <= NINE;
const isLetter = (byte: number): boolean => (byte | LOWER_CASE) >= LOWER_A && (byte | LOWER_CASE) <= LOWER_Z;
const isAlphanumeric = (byte: number): boolean => isDigit(byte) || isLetter(byte);

/** These powers of ten are exact in a double, so one multiplication or division by them rounds correctly. */
const POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const LONGEST_UNIT = 12;

function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++)
    hash = (Math.imul(hash, 131) + ((bytes[at] as number) | LOWER_CASE)) & 0x3fffffff;
  return hash;
}

const UNITS = new Set(
  'ns us ms s sec secs m min h hr x k b g t kb mb gb tb kib mib gib db w hz fps it tok tokens samples img flops tflops'
    .split(' ')
    .concat('')
    .flatMap((unit) => ['', '/s', '/sec', '/it', '/iter', '/step', '/batch', '/epoch'].map((rate) => unit + rate))
    .map((unit) => hashOf(Buffer.from(unit), 0, unit.length)),
);

/** The bytes must end with a terminator that is no part of a number. Results are fields, so that reading allocates nothing. */
export class NumberReader {
  value = Number.NaN;
  end = 0;
  isWhole = false;
  /** The 100 of `5/100`; otherwise 0. */
  total = 0;

  read(bytes: Buffer, start: number): boolean {
    let at = start;
    let byte = bytes[at] as number;
    // The three bytes of U+2212, the typographic minus.
    const isLongMinus = byte === 0xe2 && bytes[at + 1] === 0x88 && bytes[at + 2] === 0x92;
    const sign = byte === MINUS || isLongMinus ? -1 : 1;
    if (isLongMinus) at += 2;
    if (sign < 0 || byte === PLUS) byte = bytes[++at] as number;
    this.total = 0;
    if (!isDigit(byte) && !(byte === DOT && isDigit(bytes[at + 1] as number))) return this.readWord(bytes, at, sign);

    const first = at;
    let mantissa = 0;
    let hasCommas = false;
    for (;;) {
      for (; byte >= ZERO && byte <= NINE; byte = bytes[++at] as number) mantissa = mantissa * 10 + (byte - ZERO);
      if (byte !== COMMA || !isDigit(bytes[at + 1] as number)) break;
      // A decimal comma or a list would otherwise give a wrong value.
      const isGroup = isDigit(bytes[at + 2] as number) && isDigit(bytes[at + 3] as number);
      if (!isGroup || isDigit(bytes[at + 4] as number) || bytes[first] === ZERO || (!hasCommas && at - first > 3))
        return false;
      hasCommas = true;
      byte = bytes[++at] as number;
    }
    const wholeEnd = at;
    let power = 0;
    if (byte === DOT && isDigit(bytes[at + 1] as number)) {
      for (byte = bytes[++at] as number; byte >= ZERO && byte <= NINE; byte = bytes[++at] as number)
        mantissa = mantissa * 10 + (byte - ZERO);
      power = wholeEnd + 1 - at;
    } else if (byte === DOT && bytes[at + 1] === LOWER_E && (bytes[at + 2] === MINUS || bytes[at + 2] === PLUS))
      // NumPy's `1.e-03`.
      byte = bytes[++at] as number;
    if ((byte | LOWER_CASE) === LOWER_E) {
      const isNegative = bytes[at + 1] === MINUS;
      const digits = isNegative || bytes[at + 1] === PLUS ? at + 2 : at + 1;
      let exponent = 0;
      if (isDigit(bytes[digits] as number))
        for (at = digits; isDigit(bytes[at] as number); at++) exponent = exponent * 10 + ((bytes[at] as number) - ZERO);
      power += isNegative ? -exponent : exponent;
    }
    this.isWhole = at === wholeEnd;
    if (mantissa > Number.MAX_SAFE_INTEGER || Math.abs(power) >= POWERS.length) {
      const text = bytes.toString('latin1', first, at);
      this.value = sign * Number(hasCommas ? text.replaceAll(',', '') : text);
    } else
      this.value = sign * (power < 0 ? mantissa / (POWERS[-power] as number) : mantissa * (POWERS[power] as number));
    this.end = at;
    return (bytes[at] as number) <= SPACE || this.readEnding(bytes, at);
  }

  private readWord(bytes: Buffer, at: number, sign: number): boolean {
    const first = (bytes[at] as number) | LOWER_CASE;
    if (first !== LOWER_N && first !== LOWER_I) return false;
    if (((bytes[at + 1] as number) | LOWER_CASE) !== (first === LOWER_N ? LOWER_A : LOWER_N)) return false;
    const word = /^(nan|inf|infinity)(?![\w-]|\.\w)/i.exec(bytes.toString('latin1', at, at + 10))?.[0];
    if (!word) return false;
    this.value = first === LOWER_N ? Number.NaN : sign * Number.POSITIVE_INFINITY;
    this.isWhole = false;
    this.end = at + word.length;
    return true;
  }

  private readEnding(bytes: Buffer, start: number): boolean {
    let at = start;
    if (bytes[at] === SLASH && isDigit(bytes[at + 1] as number)) {
      for (at++; isDigit(bytes[at] as number) || (bytes[at] === COMMA && isDigit(bytes[at + 1] as number)); at++)
        if (bytes[at] !== COMMA) this.total = this.total * 10 + (bytes[at] as number) - ZERO;
      if (this.total === 0) return false;
    } else {
      while (at - start < LONGEST_UNIT && (isLetter(bytes[at] as number) || bytes[at] === SLASH)) at++;
      if (at > start && !UNITS.has(hashOf(bytes, start, at))) return false;
      if (at > start) this.isWhole = false;
    }
    const byte = bytes[at] as number;
    const next = bytes[at + 1] as number;
    this.end = at;
    if (isAlphanumeric(byte) || byte === UNDERSCORE || byte === SLASH) return false;
    if (byte === DOT || byte === MINUS) return !isAlphanumeric(next);
    if (byte === COLON) return !isDigit(next);
    return !(byte === PERCENT && next === BAR);
  }
}
