// Built twice, as two shared libraries that each hold the client library.

#include "devknowledge/client.hpp"

extern "C" [[gnu::visibility("default")]] bool plugin_search() {
  static const devknowledge::Client client;
  return client.search_page("plugin").ok();
}
