/** The bytes that the scanner looks for. As plain exported constants, the bundler writes them into its loops. */
export const BACKSPACE = 8;
export const TAB = 9;
export const NEWLINE = 10;
export const RETURN = 13;
export const ESCAPE = 27;
export const SPACE = 32;
export const DOUBLE_QUOTE = 34;
export const PERCENT = 37;
export const QUOTE = 39;
export const OPEN = 40;
export const CLOSE = 41;
export const PLUS = 43;
export const COMMA = 44;
export const MINUS = 45;
export const DOT = 46;
export const SLASH = 47;
export const ZERO = 48;
export const NINE = 57;
export const COLON = 58;
export const EQUALS = 61;
export const GREATER = 62;
export const AT_SIGN = 64;
export const OPEN_SQUARE = 91;
export const CLOSE_SQUARE = 93;
export const UNDERSCORE = 95;
export const LOWER_A = 97;
export const LOWER_E = 101;
export const LOWER_I = 105;
export const LOWER_N = 110;
export const LOWER_S = 115;
export const LOWER_T = 116;
export const LOWER_Z = 122;
export const OPEN_CURLY = 123;
export const BAR = 124;
export const CLOSE_CURLY = 125;
/** The bit that makes an ASCII letter lower case. */
export const LOWER_CASE = 32;

/** Classes of byte. A joiner continues a word, and a token that starts with one is a number, path or flag. */
export const OTHER = 0;
export const JOINER = 1;
export const LETTER = 2;
