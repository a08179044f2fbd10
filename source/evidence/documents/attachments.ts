import { visit } from 'unist-util-visit';
import { parseMarkdown } from './markdown.ts';
import { piecesOf } from './pieces.ts';

/** The addresses of the figures and other files on this machine that a Markdown text shows or links to. */
export function attachmentsOf(text: string): string[] {
  const addresses = new Set<string>();
  for (const piece of piecesOf(text))
    visit(parseMarkdown(piece.text), (node) => {
      if ('url' in node) addresses.add(node.url);
      if (node.type !== 'html') return;
      for (const [, source = ''] of node.value.matchAll(/<img\s[^>]*?src=["']([^"']+)/gi)) addresses.add(source);
    });
  return [...addresses].filter((address) => !/^([a-z][\w+.-]*:|\/\/|#|$)/i.test(address));
}
