import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Vigil } from '../../src/storm/shell/vigil.js';

let nowMs = 0;
let turns = [];

beforeEach(() => {
  turns = [];
  vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
  vi.stubGlobal('setImmediate', (turn) => turns.push(turn));
});

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

function answerEvery(intervalMs) {
  const vigil = new Vigil();
  for (let answers = 0; answers < 5; answers++) {
    nowMs += intervalMs;
    vigil.answered();
  }
}

test('the loop turns while emits follow each other closely, and rests after the last', () => {
  answerEvery(0.05);
  turns.pop()();
  expect(turns).toHaveLength(1);
  nowMs += 1;
  turns.pop()();
  expect(turns).toEqual([]);
});

test('a slow child costs no turn', () => {
  answerEvery(1);
  expect(turns).toEqual([]);
});
