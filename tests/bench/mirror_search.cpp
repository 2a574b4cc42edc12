// bench_mirror_search EMPTY_FOLDER PAGES_JSONL QUESTIONS_JSONL [PAGE_COUNT]
// Makes a mirror of the pages, repeated under new names up to PAGE_COUNT. Prints how long its first
// search takes, how long a search by a new client takes after that, and how often the reply of
// search_documents, in 8,000 bytes, holds a question's answer. Questions are as for bench_sections.

#include <algorithm>
#include <chrono>
#include <ctime>
#include <fstream>
#include <future>
#include <iostream>
#include <nlohmann/json.hpp>

#include "devknowledge/json.hpp"
#include "devknowledge/mirror.hpp"
#include "mcp_server/agent_tools.hpp"

namespace devknowledge {
namespace {

constexpr std::size_t reply_bytes = 8000;

struct Time {
  double wall;
  double processor;
};

std::vector<std::string> lines_of(const std::string& path) {
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

void make_mirror(const std::string& folder, const std::vector<std::string>& lines,
                 std::size_t count) {
  const Client unused(mirror::client_options(folder));
  std::size_t bytes = 0;
  for (std::size_t first = 0; first < count; first += lines.size()) {
    std::vector<Document> pages;
    for (std::size_t i = 0; i < std::min(lines.size(), count - first); ++i) {
      Document& page = pages.emplace_back(from_json<Document>(lines[i]).value());
      if (first > 0) page.name += '-' + std::to_string(first);
      page.uri.clear();
      bytes += page.content.size();
    }
    const Status status = mirror::save(unused, folder, pages).status;
    if (!status.ok()) throw std::runtime_error(status.message());
  }
  std::cout << count << " pages, " << bytes / 1'000'000 << " MB\n";
}

Time time_search(const std::string& folder, const std::string& query) {
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t processor_start = std::clock();
  Client(mirror::client_options(folder)).search_page(query).value();
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
          static_cast<double>(std::clock() - processor_start) / CLOCKS_PER_SEC};
}

void print(const char* label, Time time) {
  std::cout << label << ": " << time.wall << " s, " << time.processor << " s of processor time\n";
}

std::string reply_to(const Client& client, const std::string& query) {
  mcp_server::ToolCall call;
  call.tool = mcp_server::ToolName::SearchDocuments;
  call.query = query;
  call.max_bytes = reply_bytes;
  const auto maker = std::make_shared<std::promise<mcp_server::MakeReply>>();
  mcp_server::start_tool(
      client, call, reply_bytes, client.for_steps(CallOptions().timeout(mcp_server::max_call_time)),
      [maker](mcp_server::MakeReply make) { maker->set_value(std::move(make)); });
  return maker->get_future().get()().text;
}

void measure(const std::string& folder, const std::vector<std::string>& questions) {
  print("First search", time_search(folder, "create a table"));
  const Client client(mirror::client_options(folder));
  std::vector<Time> times;
  std::size_t answered = 0;
  std::size_t bytes = 0;
  for (const std::string& line : questions) {
    const auto question = nlohmann::json::parse(line);
    times.push_back(time_search(folder, question.at("query")));
    const std::string reply = reply_to(client, question.at("query"));
    if (reply.find(question.at("answer").get<std::string>()) != reply.npos) ++answered;
    bytes += reply.size();
  }
  std::sort(times.begin(), times.end(), [](Time a, Time b) { return a.processor < b.processor; });
  print("Later search, median", times.at(times.size() / 2));
  print("Later search, slowest", times.back());
  std::cout << answered << " of " << questions.size() << " replies hold the answer, in a mean of "
            << bytes / questions.size() << " bytes.\n";
}

}  // namespace
}  // namespace devknowledge

int main(int argc, char** argv) try {
  using namespace devknowledge;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() < 3) return 2;
  const std::vector<std::string> pages = lines_of(arguments[1]);
  if (pages.empty()) return 2;
  std::filesystem::create_directories(arguments[0]);
  make_mirror(arguments[0], pages, arguments.size() > 3 ? std::stoul(arguments[3]) : pages.size());
  measure(arguments[0], lines_of(arguments[2]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
