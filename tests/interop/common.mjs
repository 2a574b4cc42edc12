import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { gunzipSync } from 'node:zlib';

/** Loads a package from the working folder, where check.mjs installs them. */
export const load = createRequire(resolve('package.json'));

function generatedPages() {
  return Array.from({ length: 45 }, (_, i) => ({
    name: `documents/example.test/Guide_${i}.x`,
    uri: `https://example.test/Guide_${i}.x`,
    title: `Guide ${i}`,
    content: `# Guide ${i}\r\n\n${'<b>"é" \\ 😀 \u2028\0\ndata: x\n\n'.repeat(i * i * 10)}`,
    updateTime: '2026-03-04T05:06:07.250Z',
  }));
}

/** The pages of a JSONL file, which may be gzipped, by name. Without a file, generated ones. */
export function readCorpus(path) {
  const unpack = (bytes) => (path.endsWith('.gz') ? gunzipSync(bytes) : bytes);
  const pages = !path ? generatedPages() : new TextDecoder().decode(unpack(readFileSync(path)))
    .split('\n').filter((line) => line.trim()).map((line) => JSON.parse(line));
  if (pages.length < 2) throw new Error(`${path} must hold at least two pages.`);
  return new Map(pages.map((page) => [page.name, page]));
}

/** Starts our client. `ask` sends it one command of client.cpp and gives the outcome. */
export function startClient(program, transport, url) {
  const child = spawn(program, [transport, url], { stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const exit = new Promise((done) => { child.on('close', done); });
  return {
    async ask(command) {
      child.stdin.write(`${JSON.stringify(command)}\n`);
      const { value, done } = await lines.next();
      if (done) throw new Error(`The client ended with ${await exit}.`);
      return JSON.parse(value);
    },
    close() {
      child.stdin.end();
      return exit;
    },
  };
}
