// replies.mjs TOOL QUESTIONS_JSONL [MAX_BYTES]
// How often `get_documents` with a query holds the answer, and in how many bytes. A question is
// {"name", "query", "answer"}, where the answer is text that stands once in that page. Run it with the
// endpoint and key of a local server that has the pages and no quota.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [tool, questionsFile, maxBytes] = process.argv.slice(2);
assert.match(process.env.DEVELOPERKNOWLEDGE_ENDPOINT, /^http:\/\/127\.0\.0\.1:/);
const questions = readFileSync(questionsFile, 'utf8').trim().split('\n').map((line) => JSON.parse(line));
const server = spawn(tool, ['mcp', '--store', 'none', '--quota', '0'], { stdio: ['pipe', 'pipe', 'inherit'] });
const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();

let answered = 0;
let bytes = 0;
for (const [id, { name, query, answer }] of questions.entries()) {
  const params = { name: 'get_documents', arguments: { names: [name], query, max_bytes: maxBytes && Number(maxBytes) } };
  server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params })}\n`);
  const { result } = JSON.parse((await replies.next()).value);
  const { text } = result.content[0];
  assert(!result.isError, text);
  answered += text.includes(answer);
  bytes += Buffer.byteLength(text);
}
server.stdin.end();
console.log(`${answered} of ${questions.length} answers, in a mean of ${Math.round(bytes / questions.length)} bytes`);
