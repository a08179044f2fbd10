import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { likelyCause } from '../../source/experiments/causes.ts';
import { describeAbsence } from '../../source/experiments/judge.ts';
import { crashOf, digestLog, seriesNamed } from '../../source/runs/metrics/digest.ts';
import { scratchLog } from './read-points.ts';

/** `name=value@step`, with `#series` after the first. */
const brief = (text: string) =>
  Object.entries(scratchLog().pointsIn(text))
    .flatMap(([name, points]) =>
      points.map(
        ({ value, step, series }) =>
          `${name}=${value}${step === null ? '' : `@${step}`}${series > 1 ? `#${series}` : ''}`,
      ),
    )
    .join(' ');

test.each([
  ['step 100 | train_loss: 0.61 | val_loss: 0.62', 'train_loss=0.61@100 val_loss=0.62@100'],
  ['Step 00100 | Validation bpb: 1.17\r\n', 'validation_bpb=1.17@100'],
  ['split=val step=7 loss=1e-3 lr=3.0E+2 gain=-.5', 'val_loss=0.001@7 lr=300@7 val_gain=-0.5@7'],
  [
    'step 250: train loss 1.9, val loss 2.05\niter 260: loss 1.8, time 25.3ms, mfu 3.2%',
    'train_loss=1.9@250 val_loss=2.05@250 loss=1.8@260 time=25.3@260 mfu=3.2@260',
  ],
  ['Test set: Average loss: 0.03, Accuracy: 9912/10000 (99%)', 'test_average_loss=0.03 test_accuracy=99'],
  ['step 5/10 (50%) acc=1/8 ( 12.5 %) top5: 3/8 (3 s) seen: 3/8', 'acc=12.5@5'],
  ['val loss 2.05', 'val_loss=2.05'],
  [
    '[train] step 3 loss: 1.5\n[INFO] [Val] step 3 loss: 2.5 val_acc: 0.5',
    'train_loss=1.5@3 val_loss=2.5@3 val_acc=0.5@3',
  ],
  ['step:125/1750 val_loss:4.6 step_avg:120ms', 'val_loss=4.6@125 step_avg=120@125'],
  [
    '{"loss": 0.5, "val": {"loss": NaN, "acc": 0.9}, "step": 3, "time": 1767225600.5}',
    'loss=0.5@3 val/loss=nan@3 val/acc=0.9@3',
  ],
  [
    "{'loss': '0.5', 'grad_norm': tensor(2.5, device='cuda:0'), 'f1': np.float64(0.25), 'epoch': 0.5}",
    'loss=0.5@0.5 grad_norm=2.5@0.5 f1=0.25@0.5',
  ],
  ['tok/sec: 6,072 | params: 1,234,567.5 | a=1,b=2', 'tok/sec=6072 params=1234567.5 a=1 b=2'],
  ['loss: nan, ppl: inf, reward=-Infinity, mode: inference', 'loss=nan ppl=inf reward=-inf'],
  ['\x1b[32mloss\x1b[0m: \x1b[1;31m0.25\x1b[0m', 'loss=0.25'],
  [
    'Epoch 1/2\n\r1/9 [>..] - loss: 0.9\b\b\b\r9/9 [===] - 1s 2ms/step - loss: 0.5 - val_loss: 0.6\nEpoch 2/2\n\x1b[1m9/9\x1b[0m ━━━ 1s 2ms/step - loss: 0.4 - val_loss: 0.55\n',
    'loss=0.5@1 loss=0.4@2 val_loss=0.6@1 val_loss=0.55@2',
  ],
  [
    '\rEpoch 0:  50%|█ | 5/10 [00:01<00:01, 4.0it/s, v_num=3, loss=0.9]\rEpoch 0: 100%|██| 10/10 [00:02<00:00, 4.0it/s, v_num=3, loss=0.8]\rEpoch 1: 100%|██| 10/10 [00:02<00:00, 4.0it/s, v_num=3, loss=0.7]\n',
    'loss=0.8@0 loss=0.7@1',
  ],
  ['│       test_acc        │   0.9765999913215637  │', 'test_acc=0.9765999913215637'],
  [
    '\rTraining:  10%|█ | 10/100 [00:01<00:09, 9.9it/s, loss=0.9]\rTraining:  20%|██| 20/100 [00:02<00:08, 9.9it/s, loss=0.8]',
    'training_loss=0.9@10 training_loss=0.8@20',
  ],
  [
    '[0]\ttrain-rmse:0.5\tvalidation_0-rmse:0.6\n[1]\ttrain-rmse:0.4\tvalidation_0-rmse:0.55',
    'train-rmse=0.5@0 train-rmse=0.4@1 validation_0-rmse=0.6@0 validation_0-rmse=0.55@1',
  ],
  [
    'Epoch [1/2], Step [50/100], Loss: 0.9\nEpoch [1/2], Step [100/100], Loss: 0.8\nEpoch 1 acc: 0.5\nEpoch [2/2], Step [50/100], Loss: 0.7\nEpoch 2 acc: 0.6',
    'loss=0.9@50 loss=0.8@100 loss=0.7@150 acc=0.5@1 acc=0.6@2',
  ],
  ['step 9 loss: 2\nLoading the model with step 3\nloss: 1.5\nstep 0 loss: 1', 'loss=2@9 loss=1.5@9 loss=1@0#2'],
  ['2026-08-04 10:51:52,050 INFO val loss: 0.3 dt: 25 ms acc: 93.5%', 'val_loss=0.3 dt=25 val_acc=93.5'],
  ['Loss at step 10: 0.5\nDone. Accuracy (%): 93.', 'loss=0.5@10 accuracy_(%)=93@10'],
  ['Training with lr=0.1 and batch_size=32', 'lr=0.1 batch_size=32'],
  ['损失: 0.5 constructor: 1 __proto__: 2', '损失=0.5 constructor=1 __proto__=2'],
  ['train Loss: 0.5 Acc: 0.8\nval Loss: 0.6 Acc: 0.7', 'train_loss=0.5 train_acc=0.8 val_loss=0.6 val_acc=0.7'],
  [
    '| Train | loss 0.5 |\n| Val | loss 0.6 |\nValidation - loss: 0.7',
    'train_loss=0.5 val_loss=0.6 validation_loss=0.7',
  ],
  ['Train Epoch: 1 Loss: 0.5\nINFO Test: loss=0.6 time=3', 'train_loss=0.5@1 test_loss=0.6@1 time=3@1'],
  ['train loss 0.5 | val_loss: 0.6 | acc: 0.9', 'train_loss=0.5 val_loss=0.6 acc=0.9'],
  ['Training finished. accuracy: 0.9', 'accuracy=0.9'],
  ['loss: 0.9 -> 0.4, acc: 50%-->60%, ppl: 9 → 8, f1: 0.5 -> saved', 'loss=0.4 acc=60 ppl=8 f1=0.5'],
  ['lr: 1.e-03 reward: −2.5 R^2: 0.9 | val R² = 0.8', 'lr=0.001 reward=-2.5 r2=0.9 val_r2=0.8'],
  [
    'loss: 1\r\n/a/train.py:9: UserWarning: lr: 5 is high\r\n  loss = 0.0\r\n  acc: 0.5\r\nWarning: loss: 2',
    'loss=1 loss=2 acc=0.5',
  ],
  ['\r1/9 [loss=0.9]a.py:9: RuntimeWarning: overflow\n  loss = 1 / x\n', 'loss=0.9@1'],
  [
    'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    g(\n        lr=0.1)\n[rank0]:   File "b.py", line 2\n[rank0]:     loss = 0.0\nOSError\n    loss: 3',
    'loss=3',
  ],
])('reads %j', (text, expected) => expect(brief(text)).toBe(expected));

test.each([
  'time: 10:51:52',
  'started: 2026-08-04T10:51:52Z date=2026/08/04',
  ' + torch==2.9.1 numpy==1.26',
  'CUDA Version: 12.2, python: 3.10, transformers: 4.40.1, release: 2.1.0',
  'Saved /runs/lr=0.1/epoch=3-step=100.ckpt and ./out/loss=0.5',
  'File "train.py", line 42, in main at train.py:42 on localhost:8080 or http://127.0.0.1:6006/',
  'device: cuda:0 commit: 3fa9c1d',
  'python train.py --lr=0.1 --steps 10',
  'loss: 0,5',
  'Downloaded 9/10 (90%)',
  'Downloaded 9 shards, error 404',
])('finds no metric in %j', (text) => expect(brief(text)).toBe(''));

function digest(text: string, metric = 'loss') {
  const { file } = scratchLog();
  writeFileSync(file, text);
  return digestLog({ file, metric, hasEnded: true, curveSize: 8 });
}

test('NAME@N picks a series, unless the log has a metric of that very name', () => {
  const log = 'step 1 loss: 3 pass@1: 0.1\nstep 2 loss: 2\nstep 1 loss: 1 pass: 7\n';
  const last = (metric: string) => seriesNamed(digest(log, metric), metric).map(({ last }) => last.value);
  expect(['loss', 'loss@1', 'loss@2', 'loss@last', 'loss@3', 'pass@1'].map(last)).toEqual([
    [2, 1],
    [2],
    [1],
    [1],
    [],
    [0.1],
  ]);
});

test('a name as written finds the metric of its split, unless several splits have one', () => {
  const log = 'Train: loss=3 acc=0.1\nloss: 9\nVal: loss=2 acc=0.2 f1=0.5\n';
  const last = (metric: string) => seriesNamed(digest(log, metric), metric).map(({ last }) => last.value);
  expect(['f1', 'f1@1', 'val_f1', 'loss', 'acc'].map(last)).toEqual([[0.5], [0.5], [0.5], [9], []]);
  expect(describeAbsence(digest(log, 'acc'), 'acc')).toMatch('could be train_acc or val_acc');
});

test.each(['loss', 'val_loss', '*'])('a written name has every point of its metric, in a digest of %s', (read) => {
  const whole = digest('val loss: 3\nVal: loss=2\nval loss: 1\n', read);
  expect(seriesNamed(whole, 'loss').map(({ curve }) => curve.map(([, value]) => value))).toEqual([[3, 2, 1]]);
});

test('a name that the log never writes alone finds nothing', () => {
  expect(seriesNamed(digest('val loss: 3\n'), 'loss')).toEqual([]);
  expect(describeAbsence(digest('val loss: 3\n'), 'loss')).toMatch(/^its log has no loss\..* It has val_loss\.$/);
});

test('a line of several megabytes is passed over, and the count of lines holds', () => {
  const [series] = seriesNamed(digest(`loss: 1\n${'x'.repeat(3e6)} loss: 5\nloss: 2\n`), 'loss');
  expect(series).toMatchObject({ count: 2, last: { value: 2, line: 3 } });
});

test('a traceback is a crash unless it was handled and the metric went on', () => {
  const traceback = (frame: string) =>
    `Traceback (most recent call last):\n  File "a.py", line 1, in ${frame}\nOSError: x\n`;
  expect(crashOf(digest(`loss: 1\n${traceback('<module>')}loss: 2\n`))?.line).toBe(2);
  expect(crashOf(digest(`loss: 1\n${traceback('main')}`))?.line).toBe(2);
  expect(crashOf(digest(`${traceback('retry')}loss: 2\n`))).toBe(null);
  expect(crashOf(digest(`loss: 1\nException ignored in: <function f>\n${traceback('__del__')}`))).toBe(null);
  expect(crashOf(digest('loss: 1\nError: x\n    at main (a.js:1:1)\n\nNode.js v20.1.0\n'))).not.toBe(null);
});

test.each([
  [['torch.OutOfMemoryError: CUDA out of memory.', 'torch.distributed.ChildFailedError: '], 1, /^out of memory/],
  [["ModuleNotFoundError: No module named 'einops'"], 1, /^missing dependency: .*einops/],
  [['sh: 1: uv: not found'], 127, /^missing dependency/],
  [['step 1'], 137, /out of memory/],
  [['warning: No module named flash_attn', '    raise MemoryError()', 'KeyError: 3'], 1, /^KeyError: 3$/],
])('names the cause of %j', (lines, exitCode, cause) => expect(likelyCause(lines, exitCode)).toMatch(cause));
