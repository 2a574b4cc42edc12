// The service on grpc-js, from Google's own protos.
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { load } from './common.mjs';

const grpc = load('@grpc/grpc-js');
const protos = load('@grpc/proto-loader').loadSync(
  ['google/developers/knowledge/v1/developerknowledge.proto', 'google/rpc/status.proto',
    'google/rpc/error_details.proto'],
  { includeDirs: [dirname(load.resolve('google-proto-files/package.json'))], enums: String });

function refusal(code, message, details = {}) {
  const metadata = new grpc.Metadata();
  metadata.set('grpc-status-details-bin', protos['google.rpc.Status'].serialize({
    code,
    message,
    details: Object.entries(details).map(([type, value]) => ({
      type_url: `type.googleapis.com/google.rpc.${type}`,
      value: protos[`google.rpc.${type}`].serialize(value),
    })),
  }));
  return { code, details: message, metadata };
}

const everyDetail = {
  ErrorInfo: { reason: 'REASON', metadata: { key: 'value' } },
  ResourceInfo: { resourceType: 'type', resourceName: 'resource' },
  RequestInfo: { requestId: 'request' },
  LocalizedMessage: { locale: 'fr', message: 'localized' },
  RetryInfo: { retryDelay: { seconds: 1, nanos: 5e8 } },
  QuotaFailure: {
    violations: [{ subject: 'subject', description: 'spent', quotaMetric: 'metric', quotaId: 'id', quotaValue: 7 }],
  },
  BadRequest: { fieldViolations: [{ field: 'field', description: 'wrong' }] },
  Help: { links: [{ description: 'help', url: 'url' }] },
};

function methods(corpus, seen) {
  const [first] = corpus.keys();
  const find = (name, view = 'DOCUMENT_VIEW_CONTENT') => {
    const page = corpus.get(name);
    if (!page) throw refusal(grpc.status.NOT_FOUND, 'Requested entity was not found.');
    const time = Date.parse(page.updateTime);
    return {
      ...page,
      view,
      content: view === 'DOCUMENT_VIEW_BASIC' ? undefined : page.content,
      contentLengthBytes: Buffer.byteLength(page.content ?? ''),
      updateTime: time ? { seconds: Math.floor(time / 1000), nanos: (time % 1000) * 1e6 } : undefined,
    };
  };
  return {
    GetDocument({ name, view }) {
      seen.fetches += 1;
      return find(name, view);
    },
    BatchGetDocuments({ names, view }) {
      seen.fetches += 1;
      return { documents: names.map((name) => find(name, view)) };
    },
    SearchDocumentChunks(request) {
      if (request.query === 'fail') throw refusal(grpc.status.RESOURCE_EXHAUSTED, 'Spent.', everyDetail);
      seen.search = request;
      const document = find(first, 'DOCUMENT_VIEW_BASIC');
      return { results: [{ parent: first, id: 'c1', content: request.query, document }], nextPageToken: 'next' };
    },
    AnswerQuery: ({ query }) => ({
      answer: {
        answerText: query,
        citations: [{ startIndex: 1, endIndex: 3, sources: [{ referenceIndex: 0 }, { referenceIndex: 2 }] }],
        references: [{ documentReference: { documentChunk: { parent: first } } }],
      },
    }),
  };
}

export async function startGrpcServer(corpus) {
  const seen = { requests: 0, fetches: 0 };
  const serve = (run) => ({ request, metadata }, reply) => {
    seen.requests += 1;
    try {
      if (metadata.get('x-goog-api-key')[0] !== 'test-key') throw refusal(grpc.status.UNAUTHENTICATED, 'No key.');
      reply(null, run(request));
    } catch (error) {
      reply(error);
    }
  };
  const server = new grpc.Server();
  server.addService(protos['google.developers.knowledge.v1.DeveloperKnowledge'],
    Object.fromEntries(Object.entries(methods(corpus, seen)).map(([name, run]) => [name, serve(run)])));
  const port = await promisify(server.bindAsync.bind(server))('127.0.0.1:0', grpc.ServerCredentials.createInsecure());
  return { url: `http://127.0.0.1:${port}`, seen, stop: () => server.forceShutdown() };
}
