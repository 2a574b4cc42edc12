// agents.mjs TOOL NAMES_FILE
// `TOOL mcp` beside mcp-remote, with the official SDK's client as the host. Run it in a folder where
// npm has installed both, with the endpoint and key of a local server that has the default quota.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { load } from '../interop/common.mjs';

const { Client } = load('@modelcontextprotocol/client');
const { StdioClientTransport } = load('@modelcontextprotocol/client/stdio');
const [tool, namesFile] = process.argv.slice(2);
const { DEVELOPERKNOWLEDGE_ENDPOINT: endpoint, DEVELOPERKNOWLEDGE_API_KEY: key } = process.env;
assert.match(endpoint, /^http:\/\/127\.0\.0\.1:/);
const lines = (path) => readFileSync(path, 'utf8').trim().split('\n');
const names = lines(namesFile).map((url) => url.replace('https://', 'documents/'));
const folder = mkdtempSync(join(tmpdir(), 'agents-'));
const env = { ...process.env, XDG_CACHE_HOME: folder, MCP_REMOTE_CONFIG_DIR: folder };
const servers = {
  devknowledge: [tool, 'mcp'],
  'mcp-remote': [process.execPath, 'node_modules/.bin/mcp-remote', `${endpoint}/mcp`, '--allow-http', '--header', `x-goog-api-key:${key}`],
};

async function start([command, ...args]) {
  const host = new Client({ name: 'bench', version: '1' });
  const transport = new StdioClientTransport({ command, args, env, stderr: 'ignore' });
  await host.connect(transport);
  await host.listTools();
  const read = (values) => host.callTool({ name: 'get_documents', arguments: values })
    .then((reply) => (reply.isError ? undefined : reply.content[0].text), () => undefined);
  const peakMegabytes = () => readFileSync(`/proc/${transport.pid}/status`, 'utf8').match(/VmHWM:\s*(\d+)/)[1] / 1000;
  return { read, peakMegabytes, close: () => host.close() };
}

async function timed(work) {
  const begin = performance.now();
  const result = await work();
  return { result, ms: performance.now() - begin };
}

const quantile = (runs, share) => runs.map(({ ms }) => ms).sort((a, b) => a - b)[Math.floor(share * runs.length)].toFixed(1);

async function measure(command) {
  const starts = [];
  for (let i = 0; i < 9; i += 1) {
    starts.push(await timed(() => start(command)));
    await starts[i].result.close();
  }
  const hosts = await Promise.all([1, 2, 3, 4, 5].map(() => start(command)));
  const reads = await Promise.all(hosts.flatMap((host, h) => Array.from({ length: 150 }, async (_, i) => {
    await sleep(500 * (i + Math.random()));
    return timed(() => host.read({ names: [names[h * 150 + i]] }));
  })));
  await sleep(61_000);
  const lone = await start(command);
  for (let i = 0; i < 200; i += 1) await lone.read({ names: [names[i % 100 + 800]] });
  console.log({
    startMs: quantile(starts, 0.5),
    failedOf750: reads.filter(({ result }) => result === undefined).length,
    p99Ms: quantile(reads, 0.99),
    peakMegabytes: lone.peakMegabytes(),
  });
  await Promise.all([lone, ...hosts].map((host) => host.close()));
}

for (const [name, command] of Object.entries(servers)) {
  console.log(name);
  await measure(command);
  await sleep(61_000);
}
