#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>

#include "arguments.hpp"
#include "console.hpp"
#include "devknowledge/client.hpp"
#include "mirror/page_file.hpp"
#include "name_list.hpp"
#include "store_choice.hpp"

namespace devknowledge::tool {

inline constexpr std::size_t default_prompt_bytes = 8000;

/// What every command works with.
struct Context {
  const Arguments& arguments;
  std::shared_ptr<Console> console;
  std::stop_source stop;

  /// The limits that --quota sets.
  std::optional<QuotaLimits> quota() const;
  /// Null without a store. The tool does without its own file if that fails, and says so.
  Result<std::shared_ptr<Store>> open_store() const;
  /// A client whose settings and credentials are in order.
  Result<Client> connect() const;
  CallOptions call_options() const;
  /// What --filter and --source allow.
  Result<Filter> filter() const;
  /// How pages are to be written.
  Result<mirror::Form> form() const;
  /// Says how old a result is, if the run is offline.
  void say_age(Duration age, const std::string& subject = "This") const;
};

/// The error of a store that a command cannot do without, with what to do next.
Status store_error(const StoreChoice& choice, const Status& status);

/// The "#fragment" that each page has on the command line, by resource name.
std::map<std::string, std::string> fragments_given(const Arguments& arguments);

/// What the options of `get` and a `fragment` choose from a page's text: by default, all of it.
Result<std::string> wanted_part(const Context& context, const std::string& fragment,
                                std::string text);

/// What --chunks or --samples makes of page `name`, as items for a ListPrinter.
std::vector<std::string> chunks_or_samples(const Arguments& arguments, const std::string& name,
                                           Document document);

/// Reports an error that concerns only the page `name`.
void report_page_error(Console& console, const std::string& name, const Status& status);

/// A client on the folder that --mirror names.
Result<Client> open_mirror(const Context& context);

/// Writes the pages from `fetch` to --out-dir. It fetches nothing if that cannot be written.
Status save_pages(const Context& context, const Client& client, const mirror::Form& form,
                  const std::function<Result<std::vector<Document>>()>& fetch);

// Each returns the error that ended it. Errors of single pages go straight to the console.
Status run_search(const Context& context);
Status run_get(const Context& context, const NameList& list);
Status run_mirror(const Context& context, const Client& client, const mirror::Form& form,
                  const std::vector<std::string>& names);
Status run_answer(const Context& context);
Status run_context(const Context& context);
Status run_mcp(const Context& context);
Status run_quota(const Context& context);
Status run_cache(const Context& context);
Status run_emulator(const Context& context);

}  // namespace devknowledge::tool
