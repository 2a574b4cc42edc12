// All that the benchmarks call, in a process of its own so that its CPU is not counted: nginx with
// TLS and HTTP/2, which keeps each of the emulator's replies; a gRPC server; and Redis. It prints
// where they are, and ends with its input.
#include <chrono>
#include <fstream>
#include <iostream>
#include <thread>

#include "corpus.hpp"
#include "devknowledge/testing/http_server.hpp"
#include "support/child_process.hpp"
#include "support/grpc_server.hpp"
#include "support/loopback.hpp"
#include "support/mock_tls.hpp"

namespace devknowledge::bench {
namespace {

testing::FakeService make_service(bool extended) {
  testing::FakeService service(
      {.clock = nullptr, .quota = std::nullopt, .built_in_corpus = false, .keep_log = false});
  const std::vector<Document> corpus = load_corpus();
  for (std::size_t i = 0; i < std::max(extended ? served_pages : 0, corpus.size()); ++i) {
    Document page = corpus[i % corpus.size()];
    page.name = numbered_name(corpus, i);
    service.add(page);
  }
  if (!extended) return service;
  std::string text;
  for (std::size_t i = 0; text.size() < 30'000'000; ++i)
    text += corpus[i % corpus.size()].content + '\n';
  const auto add = [&](std::size_t bytes, std::size_t number) {
    const std::size_t start = text.find('\n', bytes * number);
    service.add(sized_name(bytes, number),
                text.substr(start, text.find(' ', start + bytes) - start));
  };
  add(400, 0);
  add(10'000'000, 0);
  for (std::size_t number = 0; number < 20; ++number) add(1'000'000, number);
  return service;
}

std::string nginx_settings(const std::string& host, const std::string& upstream,
                           const test::MockCertificate& certificate) {
  return "daemon off; master_process off; pid pid; error_log stderr; events {}\n"
         "http { access_log off; proxy_temp_path temp; client_body_temp_path temp;\n"
         "  fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;\n"
         "  proxy_cache_path cache keys_zone=replies:8m inactive=1d; keepalive_requests "
         "100000000;\n"
         "  keepalive_timeout 1h; large_client_header_buffers 4 32k;\n"
         "  server { listen " +
         host +
         " ssl http2;\n"
         "    ssl_certificate " +
         certificate.ca_file() + "; ssl_certificate_key " + certificate.key_file() +
         ";\n"
         "    location / { proxy_pass " +
         upstream +
         "; proxy_http_version 1.1;\n"
         "      proxy_cache replies; proxy_cache_valid 200 1d; } } }\n";
}

// The server is ended when this process is.
std::vector<std::string> supervised(const std::string& command) {
  return {"sh", "-c", "PATH=$PATH:/usr/sbin; " + command + " >&2 & cat >/dev/null; kill $!; wait"};
}

void serve(bool extended) {
  const testing::FakeService service = make_service(extended);
  const test::MockCertificate certificate;
  const test::TempFolder folder;
  const testing::HttpServer emulator(service);
  const test::GrpcServer grpc(service, {0, certificate.ca_file(), certificate.key_file()});
  const std::string host = test::LoopbackPort().host();
  const std::string redis_port = std::to_string(test::LoopbackPort().number());
  folder.write("nginx.conf", nginx_settings(host, emulator.url(), certificate));
  const test::ChildProcess nginx(supervised("nginx -p " + folder.path() + " -c nginx.conf"));
  const test::ChildProcess redis(supervised(
      "redis-server --bind 127.0.0.1 --save '' --logfile /dev/null --port " + redis_port));
  // Loading the system's roots is part of a real first call.
  std::ofstream(folder.file("roots.pem"))
      << std::ifstream(certificate.ca_file()).rdbuf()
      << std::ifstream("/etc/ssl/certs/ca-certificates.crt").rdbuf();
  std::this_thread::sleep_for(std::chrono::seconds(1));
  std::cout << "https://" << host << '\n'
            << grpc.url() << "\nredis://127.0.0.1:" << redis_port << '\n'
            << folder.file("roots.pem") << '\n'
            << certificate.ca_folder() << std::endl;
  std::cin.ignore();
}

}  // namespace
}  // namespace devknowledge::bench

int main(int argc, char** /*argv*/) {  // NOLINT(bugprone-exception-escape)
  devknowledge::bench::serve(argc > 1);
}
