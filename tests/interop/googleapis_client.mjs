// Google's Node client against our emulator. Run it under with_emulator.
import assert from 'node:assert/strict';
import { load } from './common.mjs';

const rootUrl = process.env.DEVELOPERKNOWLEDGE_ENDPOINT;
assert.match(rootUrl, /^http:\/\/127\.0\.0\.1:\d+$/);
const { google } = load('googleapis');
const options = { rootUrl, retry: false };

for (const version of ['v1', 'v1alpha']) {
  const connect = (auth) => google.developerknowledge({ version, auth, ...options });
  const api = connect(process.env.DEVELOPERKNOWLEDGE_API_KEY);
  const search = async (more) => (
    await api.documents.searchDocumentChunks({ query: 'bucket', pageSize: 1, ...more }, options)).data;

  const first = await search();
  const second = await search({ pageToken: first.nextPageToken });
  assert.notDeepEqual(second.results, first.results);
  const [{ parent: name, content: passage, document }] = first.results;
  const filtered = await search({ filter: `uri = "${document.uri}"`, fields: 'results(parent)' });
  assert.deepEqual(filtered, { results: [{ parent: name }] });

  const { data: page } = await api.documents.get({ name }, options);
  assert.ok(page.content.includes(passage));
  assert.equal(page.contentLengthBytes, Buffer.byteLength(page.content));
  const { data: batch } = await api.documents.batchGet({ names: [name, second.results[0].parent] }, options);
  assert.deepEqual(batch.documents[0], page);

  const { data: { answer } } = await api[version].answerQuery({ requestBody: { query: 'bucket' } }, options);
  assert.equal(answer.references[0].documentReference.documentChunk.parent, name);

  await assert.rejects(api.documents.batchGet({ names: [name, `${name}-gone`] }, options), { status: 404 });
  await assert.rejects(connect('wrong').documents.get({ name }, options), { status: 400, message: /API key/ });
}
