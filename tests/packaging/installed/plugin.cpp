// Built twice, as a shared library with a client of its own and with its own nlohmann/json: once
// with diagnostics and before our header, once without and after it.

#ifdef JSON_DIAGNOSTICS
#include <nlohmann/json.hpp>
#endif

#include <devknowledge/devknowledge.hpp>
#include <nlohmann/json.hpp>

namespace {
const devknowledge::Client client;
}

std::string PLUGIN() {
  const auto pages = client.search_documents("create a bucket").value();
  return nlohmann::json::parse(to_json(pages.at(0).value())).at("uri");
}
