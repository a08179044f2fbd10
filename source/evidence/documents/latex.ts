/** Rewrites LaTeX, line for line, as the little Markdown that holds its quotations and links. `\cite` stays as it is. */

/** The constructs of Markdown that LaTeX's own characters must not start. */
export const NOT_IN_LATEX = [
  'attention',
  'codeFenced',
  'codeIndented',
  'codeText',
  'definition',
  'htmlFlow',
  'htmlText',
  'setextUnderline',
  'table',
];

const blank = (text: string): string => text.replace(/[^\n]/g, '');

const GROUP = String.raw`\{((?:[^{}]|\{[^{}]*\})*)\}`;
const command = (pattern: string): RegExp => new RegExp(`\\\\${pattern}`, 'g');

const withoutComments = (source: string): string =>
  source
    .replace(/\\begin\{(verbatim|lstlisting|minted|comment)\*?\}[\s\S]*?(?:\\end\{\1\*?\}|$)/g, blank)
    .replace(/\\verb\*?([^\sa-z]).*?\1|(\\(?:url|href)\{[^{}\n]*\}|\\.)|%.*/g, (_all, _delimiter, kept = '') => kept);

export const latexAsMarkdown = (source: string): string =>
  withoutComments(source)
    .replace(command(String.raw`(?:re)?newcommand\b.*`), '')
    .replace(command(`(?:emph|text(?:it|bf|sc|tt|rm))${GROUP}`), '$1')
    .replace(command(String.raw`(?:enquote|textquote|say)\*?${GROUP}`), '“$1”')
    .replace(command(String.raw`href\{([^{}\n]*)\}${GROUP}`), '[$2](<$1>)')
    .replace(command(String.raw`url\{([^{}\n]*)\}`), '[$1](<$1>)')
    .replace(command(String.raw`doi\{([^{}\n]*)\}`), 'doi:$1 ')
    .replace(command(String.raw`(?:l?dots|textellipsis)\b(?:\{\})?`), '…')
    .replace(/\\['"^~`=.](?=\{?[A-Za-z])/g, '')
    .replace(/\\[,; ]|~/g, ' ')
    .replace(/``/g, '“')
    .replace(/''/g, '”')
    .replace(/`/g, '‘')
    .replace(/\\begin\{(quote|quotation|displayquote)\}([\s\S]*?)\\end\{\1\}/g, (_all, _name, body: string) =>
      body.includes('\n') ? body.replace(/^(?=.*\S)/gm, '> ') : `“${body}”`,
    );

/** The arguments of commands such as `\bibliography{a,b}`, with the extension that LaTeX would add. */
export const filesNamedBy = (source: string, commands: string, extension: string): string[] =>
  [...withoutComments(source).matchAll(command(String.raw`(?:${commands})(?:\[[^\]]*\])?\{([^{}\\#]+)\}`))]
    .flatMap(([, names = '']) => names.split(','))
    .map((name) => name.trim())
    .map((name) => (name.endsWith(extension) ? name : name + extension));
