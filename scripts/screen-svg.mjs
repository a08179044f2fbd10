// Draws an emulated terminal's screen as an SVG picture, cell by cell.
const [CELL_WIDTH, CELL_HEIGHT, MARGIN] = [8.4, 17, 12];

const themes = {
  dark: {
    background: '#14161b',
    foreground: '#d8dce3',
    ansi: ['#14161b', '#f07178', '#8fd18a', '#e6c07b', '#6cb0f5', '#d397f0', '#5fc8d6', '#d8dce3'],
  },
  light: {
    background: '#ffffff',
    foreground: '#24292f',
    ansi: ['#24292f', '#cf222e', '#116329', '#9a6700', '#0969da', '#8250df', '#1b7c83', '#d0d7de'],
  },
};

/** @param {number} value @param {boolean} isRgb @param {string[]} ansi @returns {string} */
function colourOf(value, isRgb, ansi) {
  if (isRgb) return `#${value.toString(16).padStart(6, '0')}`;
  if (value < 16) return ansi[value % 8] ?? '';
  const levels =
    value >= 232
      ? Array(3).fill(8 + 10 * (value - 232))
      : [36, 6, 1].map((step) => [0, 95, 135, 175, 215, 255][Math.floor((value - 16) / step) % 6]);
  return `rgb(${levels})`;
}

/** Fonts draw braille unevenly, so the dots of a chart are drawn as such. @param {number} bits @param {number} left @param {number} top @returns {string} */
const brailleDots = (bits, left, top) =>
  [0, 1, 2, 4, 5, 6, 3, 7]
    .map((place, bit) =>
      bits & (1 << bit)
        ? `M${(left + 1 + 4.2 * (place >> 2)).toFixed(1)} ${(top + 1 + 4.25 * (place % 4)).toFixed(1)}h2.2v2.2h-2.2z`
        : '',
    )
    .join('');

/** @param {import('@xterm/headless').Terminal} terminal @param {typeof themes.dark} theme @returns {string} */
export function screenToSvg({ cols, rows, buffer: { active } }, { background, foreground, ansi } = themes.dark) {
  const shapes = [];
  for (let y = 0; y < rows; y++) {
    for (let x = 0; x < cols; x++) {
      const cell = active.getLine(active.baseY + y)?.getCell(x);
      if (!cell || cell.getWidth() === 0) continue;
      const colours = [
        cell.isFgDefault() ? foreground : colourOf(cell.getFgColor(), cell.isFgRGB(), ansi),
        cell.isBgDefault() ? background : colourOf(cell.getBgColor(), cell.isBgRGB(), ansi),
      ];
      const [ink, paper] = cell.isInverse() ? colours.toReversed() : colours;
      const [left, top] = [MARGIN + x * CELL_WIDTH, MARGIN + y * CELL_HEIGHT];
      const [character = ' '] = cell.getChars();
      const style = `fill="${ink}"${cell.isDim() ? ' opacity=".55"' : ''}${cell.isBold() ? ' font-weight="bold"' : ''}`;
      if (paper !== background)
        shapes.push(
          `<rect x="${left.toFixed(1)}" y="${top}" width="${CELL_WIDTH * cell.getWidth() + 0.5}" height="${CELL_HEIGHT}" fill="${paper}"/>`,
        );
      if (/[⠀-⣿]/.test(character))
        shapes.push(`<path ${style} d="${brailleDots(character.charCodeAt(0) & 255, left, top)}"/>`);
      else if (character.trim()) {
        // One element a character, since librsvg ignores a list of positions.
        const text = character.replace(/[&<>]/, (special) => `&#${special.charCodeAt(0)};`);
        shapes.push(`<text ${style} x="${left.toFixed(1)}" y="${top + 13}">${text}</text>`);
      }
    }
  }
  const [width, height] = [Math.round(cols * CELL_WIDTH + 2 * MARGIN), rows * CELL_HEIGHT + 2 * MARGIN];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="14">
<rect width="100%" height="100%" rx="8" fill="${background}"/>
${shapes.join('\n')}
</svg>
`;
}
