// Calls into each installed library, so that its dependencies must link.

#include <devknowledge/devknowledge.hpp>
#include <devknowledge/mirror.hpp>
#include <devknowledge/redis.hpp>
#include <devknowledge/sqlite.hpp>
#include <devknowledge/testing/http_server.hpp>
#include <iostream>

#ifdef HAS_grpc
#include <devknowledge/grpc.hpp>
#endif

namespace dk = devknowledge;

int main() {
  dk::ClientOptions options;
#ifdef HAS_sqlite
  options.store = dk::open_sqlite_store("store.db").value();
#endif
#ifdef HAS_redis
  if (dk::open_redis_store("no URL").status().code() != dk::StatusCode::InvalidArgument) return 1;
#endif
#ifdef HAS_grpc
  if (!dk::grpc_transport()) return 1;
#endif
#ifdef HAS_testing
  if (!dk::testing::HttpServer(dk::testing::FakeService()).status().ok()) return 1;
#endif
  const dk::Client client(options);
#ifdef HAS_mirror
  const dk::Document page{.name = "a.test/tea", .content = "Brew tea."};
  if (!dk::mirror::save(client, "mirror", {page}).status.ok()) return 1;
  if (!dk::Client(dk::mirror::client_options("mirror")).get(page.name)) return 1;
#endif
  std::cout << dk::version << " found "
            << client.search_page("create a bucket").value().results.at(0).parent << '\n';
}
