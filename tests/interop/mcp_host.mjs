// mcp_host.mjs COMMAND...
// The official SDK's client as the host of `COMMAND... mcp`. Run it under with_emulator.
import assert from 'node:assert/strict';
import { load } from './common.mjs';

const { Client } = load('@modelcontextprotocol/client');
const { StdioClientTransport } = load('@modelcontextprotocol/client/stdio');
const [command, ...words] = process.argv.slice(2);
assert.match(process.env.DEVELOPERKNOWLEDGE_ENDPOINT, /^http:\/\/127\.0\.0\.1:/);

for (const options of [
  { supportedProtocolVersions: ['2024-11-05'] },
  { versionNegotiation: { mode: 'legacy' } },
  { versionNegotiation: { mode: { pin: '2026-07-28' } } },
]) {
  const host = new Client({ name: 'host', version: '1' }, options);
  const args = [...words, 'mcp', '--store', 'none', '--max-bytes', '2000'];
  await host.connect(new StdioClientTransport({ command, args, env: process.env }));
  const call = async (name, values) => {
    const { content: [{ text }], isError } = await host.callTool({ name, arguments: values });
    assert.ok(!isError && Buffer.byteLength(text) <= 2000, text);
    return text;
  };
  const { tools } = await host.listTools();
  assert.deepEqual(tools.map((tool) => tool.name), ['search_documents', 'get_documents', 'answer_query']);
  const [, url] = (await call('search_documents', { query: 'create a bucket' })).match(/(https:\S+) <==/);
  assert.match(await call('get_documents', { names: [url, 'example.test/none'] }), /bucket[^]*no such page/);
  assert.match(await call('answer_query', { query: 'create a bucket' }), /Sources:/);
  assert.match(await call('get_documents', { names: JSON.stringify([url]), toolCallId: '1' }), /toolCallId[^]*bucket/);
  assert.ok((await host.callTool({ name: 'get_documents', arguments: {} })).isError);
  await assert.rejects(host.callTool({ name: 'get_document', arguments: {} }), { code: -32602 });
  await host.close();
}
