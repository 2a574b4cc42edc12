// check.mjs INTEROP_CLIENT WITH_EMULATOR TOOL
// Checks the client and the emulator against peers that others wrote, all on loopback. Packages go
// into the working folder. DEVKNOWLEDGE_INTEROP_CORPUS names a JSONL file of pages to serve.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { readCorpus, startClient } from './common.mjs';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const run = (program, args, seconds) => execFileSync(program, args, { stdio: 'inherit', timeout: seconds * 1000 });
const [clientProgram, withEmulator, tool] = process.argv.slice(2);
const corpus = readCorpus(process.env.DEVKNOWLEDGE_INTEROP_CORPUS);
const [first] = corpus.keys();

copyFileSync(here('package.json'), 'package.json');
run('npm', ['install', '--ignore-scripts', '--no-package-lock', '--no-audit', '--no-fund'], 240);
setTimeout(() => { throw new Error('The check took over three minutes.'); }, 180_000).unref();
const { startMcpServer } = await import('./mcp_server.mjs');
const { startGrpcServer } = await import('./grpc_server.mjs');

async function checkPages({ ask }) {
  const names = [...corpus.keys()];
  names.splice(names.length >> 1, 0, 'documents/example.test/no-such-page');
  const pages = await ask({ get: names });
  assert.equal(pages.length, names.length);
  names.forEach((name, i) => {
    assert.equal(pages[i].code, corpus.has(name) ? undefined : 'NOT_FOUND', pages[i].message);
    for (const field of ['name', 'uri', 'title', 'description', 'content']) {
      assert.ok((pages[i][field] ?? '') === (corpus.get(name)?.[field] ?? ''), `The ${field} of ${name} differs.`);
    }
  });
}

async function check(title, transport, server, checkMore) {
  const client = startClient(clientProgram, transport, server.url);
  await checkPages(client);
  const { fetches, requests } = server.seen;
  const { results: [hit] } = await client.ask({ search: 'é & "x"' });
  assert.deepEqual([hit.parent, hit.id, hit.content], [first, 'c1', 'é & "x"']);
  const answer = await client.ask({ answer: 'why' });
  assert.equal(answer.answerText, 'why');
  assert.deepEqual(answer.references, [{ documentReference: { documentChunk: { parent: first } } }]);
  await checkMore(client, server.seen);
  assert.equal(await client.close(), 0);
  server.stop();
  console.log(`ok  ${title}: ${corpus.size} pages and a missing one in ${fetches} fetches, ${requests} requests`);
}

async function checkMcp({ ask }, seen, { sessions, sse }) {
  assert.deepEqual(await ask({ tools: true }), ['get_documents', 'search_documents', 'answer_query']);
  const unknown = await ask({ call: 'get_document' });
  assert.equal(unknown.code, 'UNIMPLEMENTED');
  assert.match(unknown.message, /offers get_documents, search_documents/);
  assert.equal((await ask({ call: 'search_documents' })).code, 'INVALID_ARGUMENT');
  assert.equal(await ask({ progress: true }) > 0, sse);
  assert.equal(seen.sessions.size, sessions ? 1 : 0);
  seen.sessions.clear();
  assert.equal((await ask({ answer: 'again' })).answerText, 'again');
  assert.equal(seen.sessions.size, sessions ? 1 : 0);
}

async function checkGrpc({ ask }, seen) {
  const [page] = await ask({ get: [first], basic: true });
  const { content, updateTime, dataSource } = corpus.get(first);
  assert.deepEqual(
    [page.content, page.view, page.contentLengthBytes, Date.parse(page.updateTime), page.dataSource],
    [undefined, 'DOCUMENT_VIEW_BASIC', Buffer.byteLength(content), Date.parse(updateTime), dataSource]);
  const paging = { pageSize: 7, pageToken: 'token', filter: 'uri = "x"' };
  const { results: [hit], nextPageToken } = await ask({ search: 'q', ...paging });
  assert.deepEqual([seen.search, hit.document, nextPageToken], [{ query: 'q', ...paging }, page, 'next']);
  assert.deepEqual((await ask({ answer: 'why' })).citations,
    [{ startIndex: 1, endIndex: 3, sources: [{}, { referenceIndex: 2 }] }]);
  assert.deepEqual((await ask({ search: 'fail' })).details, ['REASON', 'value', 'resource', 'request',
    'localized', '1.5 s', 'subject', 'spent', 'metric', 'id', 7, 'field', 'wrong', 'help', 'url']);
}

for (const [kind, style] of Object.entries({ stateless: {}, sessions: { sessions: true }, '2026-07-28': { latest: true } })) {
  for (const sse of [false, true]) {
    const options = { ...style, sse };
    await check(`MCP SDK, ${kind}, ${sse ? 'SSE' : 'JSON'}`, 'mcp', await startMcpServer(corpus, options),
      (client, seen) => checkMcp(client, seen, options));
  }
}
await check("gRPC from Google's proto", 'grpc', await startGrpcServer(corpus), checkGrpc);
run(withEmulator, [process.execPath, here('googleapis_client.mjs')], 60);
console.log("ok  Google's Node client against the emulator");
run(withEmulator, [process.execPath, here('mcp_host.mjs'), tool], 60);
console.log("ok  The MCP SDK's client against the tool");
run(withEmulator, [process.execPath, here('mirror_host.mjs'), tool], 60);
console.log("ok  The MCP SDK's client against a clone of a mirror");

const conformance = ['node_modules/.bin/conformance'];
for (const scenario of ['server-initialize', 'ping', 'tools-list', 'dns-rebinding-protection']) {
  const command = [process.execPath, ...conformance, 'server', '--scenario', scenario];
  run(withEmulator, ['sh', '-c', '"$@" --url "$DEVELOPERKNOWLEDGE_ENDPOINT/mcp"', 'sh', ...command], 60);
}
for (const scenario of ['tools_call', 'sse-retry']) {
  const command = [process.execPath, here('conformance_client.mjs'), clientProgram].join(' ');
  run(process.execPath, [...conformance, 'client', '--scenario', scenario, '--command', command], 60);
}
console.log('ok  The MCP conformance suite');
