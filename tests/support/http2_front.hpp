#pragma once

#include <string>

#include "support/child_process.hpp"
#include "support/mock_tls.hpp"

namespace devknowledge::test {

/// Node's HTTP/2 server, with TLS, in front of a plain HTTP/1.1 server on loopback.
///
/// It adds "x-front-connection: N" to each request, and acts out a reply's "x-front" header:
/// - reset: resets the stream half-way through the body.
/// - refuse: resets the stream as one that was not processed.
/// - drop: closes the connection without a reply.
/// - goaway: sends GOAWAY, and then the reply.
/// - freeze: never again replies on this connection, and leaves it open.
class Http2Front {
 public:
  /// It also sends GOAWAY on every `goaway_every`th request, unless that is 0.
  explicit Http2Front(const std::string& upstream, int goaway_every = 0)
      : node_({"node", "-e", script, certificate_.ca_file(), certificate_.key_file(), upstream,
               std::to_string(goaway_every)}),
        url_(node_.read_line()) {}

  /// Empty if Node is not installed.
  const std::string& url() const { return url_; }
  std::string ca_file() const { return certificate_.ca_file(); }

  /// Ends the server, and returns how many GOAWAY frames it sent.
  std::string finish() {
    node_.finish();
    return node_.read_line();
  }

 private:
  static constexpr const char* script = R"js(
const fs = require('fs'), http = require('http'), http2 = require('http2');
const [cert, key, upstream, every] = process.argv.slice(1);
const agent = new http.Agent({keepAlive: true, maxFreeSockets: 8});
const hopByHop = /^(:|connection$|keep-alive$|transfer-encoding$)/;
const passed = all => Object.fromEntries(Object.entries(all).filter(([n]) => !hopByHop.test(n)));
let connections = 0, requests = 0, goaways = 0;

function goAway(session) {
  if (session.leaving || session.destroyed) return;
  session.leaving = true;
  ++goaways;
  // Node 18's close() alone can hang up before it has sent the frame or the reply.
  session.goaway();
  setImmediate(() => session.close());
}

function relay(session, stream, reply) {
  const fault = reply.headers['x-front'];
  session.frozen ||= fault === 'freeze';
  if (session.frozen || stream.destroyed || stream.closed) return reply.resume();
  if (fault === 'drop') return session.raw.destroy();
  if (fault === 'refuse') return stream.close(http2.constants.NGHTTP2_REFUSED_STREAM);
  if (fault === 'goaway') goAway(session);
  const reset = () => stream.destroy(new Error('reset'));
  stream.respond({':status': reply.statusCode, ...passed(reply.headers)});
  reply.on('error', reset);
  if (fault !== 'reset') return reply.pipe(stream);
  reply.once('data', body => stream.write(body.subarray(0, body.length >> 1), reset));
}

function serve(session, stream, headers) {
  const request = http.request(upstream, {
    agent, method: headers[':method'], path: headers[':path'],
    headers: {...passed(headers), 'x-front-connection': session.number}});
  request.on('response', reply => relay(session, stream, reply));
  request.on('error', error => stream.destroy(error));
  stream.on('error', () => {}).on('close', () => request.destroy()).pipe(request);
  if (++requests % every === 0) goAway(session);
}

const sockets = new Map();
const server = http2.createSecureServer({cert: fs.readFileSync(cert), key: fs.readFileSync(key)});
server.on('connection', socket => sockets.set(socket.remotePort, socket));
server.on('session', session => {
  Object.assign(session, {number: ++connections, raw: sockets.get(session.socket.remotePort)});
  session.on('stream', (stream, headers) => serve(session, stream, headers));
});
server.listen(0, '127.0.0.1', () => console.log(`https://127.0.0.1:${server.address().port}`));
process.stdin.resume().on('end', () => process.stdout.write(`${goaways}\n`, () => process.exit()));
)js";

  MockCertificate certificate_;
  ChildProcess node_;
  std::string url_;
};

}  // namespace devknowledge::test
