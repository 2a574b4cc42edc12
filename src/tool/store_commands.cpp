#include <iomanip>
#include <sstream>

#include "commands.hpp"
#include "devknowledge/store.hpp"

namespace devknowledge::tool {
namespace {

struct QuotaRow {
  const char* label;
  const char* key;
  QuotaUsage QuotaReport::*usage;
};

constexpr std::array<QuotaRow, 4> quota_rows{{
    {"Document requests a minute", "documents", &QuotaReport::documents},
    {"Searches a minute", "search", &QuotaReport::search},
    {"Answers a minute", "answers", &QuotaReport::answers},
    {"Answers a day", "answersPerDay", &QuotaReport::answers_per_day},
}};

std::string quota_table(const QuotaReport& report) {
  std::ostringstream table;
  table << std::setw(26) << ""
        << "   Used   Left  Limit\n";
  for (const QuotaRow& row : quota_rows) {
    const QuotaUsage& usage = report.*row.usage;
    table << std::left << std::setw(26) << row.label << std::right;
    for (const int count : {usage.used, usage.left, usage.limit}) {
      table << ' ' << std::setw(6) << count;
    }
    if (usage.frees_in > Duration::zero()) table << "  more in " << time_span(usage.frees_in);
    table << '\n';
  }
  return table.str();
}

std::string quota_json(const QuotaReport& report) {
  std::ostringstream json;
  char separator = '{';
  for (const QuotaRow& row : quota_rows) {
    const QuotaUsage& usage = report.*row.usage;
    json << std::exchange(separator, ',') << quote(row.key) << ":{\"used\":" << usage.used
         << ",\"left\":" << usage.left << ",\"limit\":" << usage.limit << ",\"freesInSeconds\":"
         << std::chrono::ceil<std::chrono::seconds>(usage.frees_in).count() << '}';
  }
  return json.str() + "}\n";
}

std::string byte_size(std::uint64_t bytes) {
  return bytes < 10'000'000 ? std::to_string((bytes + 999) / 1000) + " kB"
                            : std::to_string(bytes / 1'000'000) + " MB";
}

// Returns the store's name for people. A URL can hold a password, so it is not shown.
Result<std::string> require_store(const Context& context) {
  Result<std::string> location = context.store_location();
  if (!location) return location;
  if (*location != "none") return location->find("://") == location->npos ? *location : "Redis";
  if (context.arguments.store.empty()) return not_built("SQLite store", "SQLite");
  return usage_error("With --store none, no cache or quota is kept between runs.");
}

}  // namespace

Status run_quota(const Context& context) {
  if (Status status = require_store(context).status(); !status.ok()) return status;
  if (!context.quota()) return usage_error("With --quota 0, requests are not counted.");
  const Result<Client> client = context.connect();
  if (!client) return client.status();
  const Result<QuotaReport> report = client->shared_quota();
  if (!report) return report.status();
  const bool text = context.arguments.format == Format::Text;
  context.console->print(text ? quota_table(*report) : quota_json(*report));
  return {};
}

Status run_cache(const Context& context) {
  const Result<std::string> place = require_store(context);
  if (!place) return place.status();
  const Result<std::shared_ptr<Store>> store = context.open_store();
  if (!store) return store.status();
  const Result<StoreSize> size = (*store)->size();
  if (!size) return size.status();
  const bool clear = context.arguments.clear_cache;
  if (Status status = clear ? (*store)->clear() : Status(); !status.ok()) return status;
  std::ostringstream text;
  if (context.arguments.format == Format::Text) {
    text << (clear ? "Removed " : "") << counted(size->entries, "result") << " ("
         << byte_size(size->bytes) << (clear ? ") from " : ") in ") << *place << '\n';
  } else {
    text << "{\"entries\":" << size->entries << ",\"bytes\":" << size->bytes << "}\n";
  }
  context.console->print(text.str());
  return {};
}

}  // namespace devknowledge::tool
