// mirror_host.mjs TOOL
// Mirrors a page, clones the mirror with git, and lets the official SDK's client search and read the
// clone while the endpoint is a closed port. Run it under with_emulator.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { load } from './common.mjs';

const { Client } = load('@modelcontextprotocol/client');
const { StdioClientTransport } = load('@modelcontextprotocol/client/stdio');
const [tool] = process.argv.slice(2);
assert.match(process.env.DEVELOPERKNOWLEDGE_ENDPOINT, /^http:\/\/127\.0\.0\.1:/);

const top = mkdtempSync(join(tmpdir(), 'mirror-'));
process.on('exit', () => rmSync(top, { recursive: true, force: true }));
const [mirror, clone] = [join(top, 'mirror'), join(top, 'clone')];
const git = (folder, ...words) => execFileSync('git', ['-C', folder, ...words], { encoding: 'utf8' });
const page = 'https://docs.example.com/storage/creating-buckets';
execFileSync(tool, ['get', page, '--out-dir', mirror, '--store', 'none']);
git(mirror, 'init', '--quiet');
git(mirror, 'add', '.');
git(mirror, '-c', 'user.name=test', '-c', 'user.email=test@example.test', 'commit', '--message=Mirror');
git(top, 'clone', '--quiet', '--config', 'core.autocrlf=true', mirror, clone);

const host = new Client({ name: 'host', version: '1' });
const env = { DEVELOPERKNOWLEDGE_ENDPOINT: 'http://127.0.0.1:1', XDG_CACHE_HOME: top };
await host.connect(new StdioClientTransport({ command: tool, args: ['mcp', '--mirror', clone], env }));
const call = async (name, values) => {
  const { content: [{ text }], isError } = await host.callTool({ name, arguments: values });
  assert.ok(!isError, text);
  return text;
};
assert.ok((await call('search_documents', { query: 'bucket locations' })).includes(`Create a bucket | ${page}`));
assert.match(await call('get_documents', { names: [`${page}#locations`, 'example.test/none'] }),
  /## Locations\n[^]*not in this mirror/);
assert.match(await call('answer_query', { query: 'Where can a bucket be?' }), /passages[^]*Sources:/);
await host.close();
assert.equal(git(clone, 'status', '--porcelain'), '');
