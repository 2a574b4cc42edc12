// Google's three tools, on the official MCP SDK.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { load } from './common.mjs';

const { McpServer } = load('@modelcontextprotocol/sdk/server/mcp.js');
const { StreamableHTTPServerTransport } = load('@modelcontextprotocol/sdk/server/streamableHttp.js');
const { z } = load('zod');

function addTools(server, corpus, seen) {
  const [first] = corpus.values();
  const tool = (name, input, run) => server.registerTool(name, { inputSchema: z.object(input) },
    async (args, context) => {
      // The SDK's second major version moved these two.
      const progressToken = (context.mcpReq ?? context)._meta?.progressToken;
      const notify = context.mcpReq?.notify ?? context.sendNotification;
      await notify({ method: 'notifications/progress', params: { progressToken, progress: 1 } });
      const output = run(args);
      return { content: [{ type: 'text', text: JSON.stringify(output) }], structuredContent: output };
    });
  tool('get_documents', { names: z.array(z.string()).max(20) }, ({ names }) => {
    seen.fetches += 1;
    if (!names.every((name) => corpus.has(name))) throw new Error('Requested entity was not found.');
    return { documents: names.map((name) => corpus.get(name)) };
  });
  tool('search_documents', { query: z.string() },
    ({ query }) => ({ results: [{ parent: first.name, id: 'c1', content: query }] }));
  tool('answer_query', { query: z.string() },
    ({ query }) => ({ answerText: query, references: [first.name] }));
  return server;
}

const info = { name: 'interop', version: '1' };

// Revisions up to 2025-11-25.
function withHandshake(equip, { sessions, sse }, seen) {
  return async (request, response) => {
    const id = request.headers['mcp-session-id'];
    if (id && !seen.sessions.has(id)) return response.writeHead(404).end();
    if (id) return seen.sessions.get(id).handleRequest(request, response);
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: sessions ? randomUUID : undefined,
      enableJsonResponse: !sse,
      onsessioninitialized: (issued) => seen.sessions.set(issued, transport),
    });
    await equip(new McpServer(info)).connect(transport);
    return transport.handleRequest(request, response);
  };
}

// Revision 2026-07-28, and no other.
function withoutHandshake(equip, { sse }) {
  const sdk = load('@modelcontextprotocol/server');
  const handler = sdk.createMcpHandler(() => equip(new sdk.McpServer(info)),
    { legacy: 'reject', responseMode: sse ? 'sse' : 'json' });
  return load('@modelcontextprotocol/node').toNodeHandler(handler);
}

export async function startMcpServer(corpus, options) {
  const seen = { requests: 0, fetches: 0, sessions: new Map() };
  const equip = (server) => addTools(server, corpus, seen);
  const handle = (options.latest ? withoutHandshake : withHandshake)(equip, options, seen);
  const server = createServer((request, response) => {
    seen.requests += 1;
    const allowed = request.url === '/mcp' && request.headers['x-goog-api-key'] === 'test-key';
    return allowed ? handle(request, response) : response.writeHead(401).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, seen, stop: () => server.close() };
}
