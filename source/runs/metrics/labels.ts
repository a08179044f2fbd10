/** What the words before a number mean: a metric's name, a step counter, or nothing. */

/** How a label is tied to its number: `"loss": 1`, `loss: 1`, `loss=1` or `loss 1`; `none` where it has no number. */
export type Tie = 'quoted' | 'colon' | 'equals' | 'space' | 'none';

export type Label = {
  kind: 'metric' | 'step' | 'epoch' | 'other';
  /** For a step, the metric that it dates, as in `Loss at step 10: 0.5`; often empty. */
  name: string;
  /** The name as it stands, where `name` also has a split from earlier in the line. */
  written?: string;
  /** The split of what follows on the line: `val_` after `val loss` or `Val Epoch`, and none after `val_loss`. */
  split?: string;
  /** A usual name for a metric, which is believed even in prose. */
  isFamiliar: boolean;
  /** It could hold a Unix time. */
  isClock: boolean;
  /** For the scanner, which notes here where it keeps this metric: -1 for nowhere, and -2 until it has looked. */
  slot: number;
};

const MOST_WORDS = 6;
const STEP = /^(.*\/)?_?((global|train|training|optim|opt)[_-]?)?(step|iter|iteration|itr|batch|update|episode|round)$/;
const EPOCH = /^(.*\/)?epoch$/;
/** `best epoch 3` and `warmup step 100` do not say where training is. */
const NOT_A_POSITION = /^(per|max|min|best|total|warmup|num|last|start|starting|from|with|every|avg|average|mean)$/;
const FAMILIAR =
  /(^|[_/.-])(loss|acc|accuracy|ppl|perplexity|bpb|bpc|f1|auc|auroc|mse|rmse|mae|r2|nll|wer|cer|fid|map|iou|miou|psnr|bleu|reward|return|score|error|precision|recall|lr|top-?\d)(@\d+)?$/;
const NOT_A_METRIC =
  /^(cuda|cudnn|python|torch|pytorch|numpy|jax|tensorflow|transformers|node|driver|localhost|port|pid|line|rank|date|v_num)$|(^|[_/.-])(version|ver|timestamp)$|\/\/|\.(py|js|mjs|ts|sh|c|cc|cpp|cu|h|go|rs|txt|log|json|ya?ml|com|org|net|io|local)$/;
/** A log level, or the unit of the number before. */
const LEAD_IN = /^(info|debug|warning|warn|ms|s|sec|secs|seconds|min\.|mins|minutes|[kmg]i?b|[a-z]+\/(s|sec|it|step))$/;
const CONNECTIVE = /^(with|and|using|to|from|in|into|at|on|for|the|a|is|was|of)$/;
const R_SQUARED = /(?<=^|[_/])r(\^2|²)/;
const ABBREVIATION = /^(val|valid|avg|acc|eval|std|max|min|est)\.$/;

const SPLIT = /^(train(?:ing)?|val(?:id(?:ation)?)?|eval(?:uation)?|test(?:ing)?|dev)\.?$/;

/** What is measured of the process, and so belongs to no split. */
const OF_THE_PROCESS = /(^|[_/.-])(lrm?|learning_rate|dt|eta|time|elapsed|mfu|mem|memory|grad_norm|sec|s)$/;

const splitOf = (word = ''): string | undefined => SPLIT.exec(word.toLowerCase())?.[1]?.concat('_');
const namesSplit = (name: string): boolean => name.split(/[_/.-]/).some(splitOf);

/** `Test set` announces a split, and `Training finished` does not. */
function splitAnnouncedBy(text: string): string | undefined {
  const words = text.replace(/ (set|split|results?|metrics)$/i, '').split(' ');
  return words.length === 1 || /^(INFO|DEBUG)$/.test(words.at(-2) ?? '') ? splitOf(words.at(-1)) : undefined;
}

/** Without its line's split, validation's `loss` would be one curve with training's. */
export function withSplit(label: Label, split: string): Label {
  const { name } = label;
  return split === '' || label.kind !== 'metric' || namesSplit(name) || OF_THE_PROCESS.test(name)
    ? label
    : { ...label, name: split + name, written: name };
}

/** The `loss` of `val_loss`. */
export const withoutSplit = (name: string): string => name.slice(splitOf(name.split('_')[0])?.length);

export const metricName = (label: string): string =>
  label.trim().toLowerCase().replace(/\s+/g, '_').replace(R_SQUARED, 'r2');

/** The words that belong to the name, without the sentence around them. */
function nameWords(typed: string[], tie: Tie): string[] {
  const words = typed.map((word) => word.toLowerCase());
  if (tie === 'quoted') return words;
  if (tie === 'space' && /^(is|was|of)$/.test(words.at(-1) ?? '')) words.pop();
  const isCut = (word: string, index: number): boolean =>
    index < words.length - 1 &&
    ((word.endsWith('.') && !ABBREVIATION.test(word)) ||
      (index === 0 && LEAD_IN.test(word)) ||
      /^(INFO|DEBUG|WARNING|RESULTS?|METRICS?)$/.test(typed[index] ?? '') ||
      (tie === 'colon' ? /^(with|and)$/ : CONNECTIVE).test(word));
  return words.slice(words.findLastIndex(isCut) + 1).map((word) => word.replace(/\.$/, ''));
}

export function readLabel(text: string, tie: Tie): Label {
  if (tie === 'none')
    return { kind: 'other', name: '', split: splitAnnouncedBy(text), isFamiliar: false, isClock: false, slot: -2 };
  const typed = text.split(' ');
  const [last = '', before = ''] = typed.map((word) => word.toLowerCase()).reverse();
  // `batch=32` is a size.
  const isStep = STEP.test(last) && (last !== 'batch' || tie === 'space');
  const position = isStep ? 'step' : EPOCH.test(last) ? 'epoch' : undefined;
  if (position && !NOT_A_POSITION.test(before) && !/^(ms|s|sec|time|tok|tokens)\//.test(last)) {
    const dated = /^(at|after)$/.test(before) ? nameWords(typed.slice(0, -2), 'colon').join('_') : '';
    return {
      kind: position,
      name: dated,
      split: splitOf(before),
      isFamiliar: FAMILIAR.test(dated),
      isClock: false,
      slot: -2,
    };
  }
  const words = nameWords(typed, tie);
  const name = metricName(words.join('_'));
  const isFamiliar = FAMILIAR.test(name);
  const isPath = tie === 'equals' && last.includes('/') && /^(to|from|in|into|at)$/.test(before);
  const isMetric = name !== '' && words.length <= MOST_WORDS && !isPath && !NOT_A_METRIC.test(last);
  return {
    kind: isMetric && !(tie === 'space' && CONNECTIVE.test(name)) ? 'metric' : 'other',
    name,
    split: isFamiliar && namesSplit(name) ? (splitOf(words[0]) ?? '') : undefined,
    isFamiliar,
    isClock: /^(t|ts|now|.*time|.*_at)$/.test(name),
    slot: -2,
  };
}

/** Whether lower or higher is better, where the name leaves no doubt. */
export function usualGoal(metric: string): 'min' | 'max' | null {
  const has = (words: string): boolean => new RegExp(`(^|[_/.-])(${words})($|[_/.@(-])`).test(metric);
  const isCost = has('\\w*loss|err|error|ppl|perplexity|bpb|bpc|mse|rmse|mae|nll|wer|cer|fid|latency');
  const isMerit = has('acc|accuracy|f1|auc|auroc|r2|map|iou|miou|psnr|bleu|reward|precision|recall|throughput');
  return isCost === isMerit ? null : isCost ? 'min' : 'max';
}

/** The metric to chart when none has been chosen. */
export const likelyMetric = (names: string[]): string | undefined =>
  names.find((name) => /^(val|eval|test)/.test(name) && FAMILIAR.test(name)) ??
  names.find((name) => usualGoal(name) !== null) ??
  names.at(-1);

/** `loss@1` and `loss@2` are series of one metric. */
export const isSameMetric = (one: string | null, other: string | null): boolean =>
  one?.replace(/@(\d+|last)$/, '') === other?.replace(/@(\d+|last)$/, '');
