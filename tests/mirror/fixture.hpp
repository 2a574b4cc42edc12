#pragma once

#include "devknowledge/mirror.hpp"
#include "devknowledge/settings.hpp"
#include "mirror/files.hpp"
#include "support/environment.hpp"
#include "support/rig.hpp"

namespace devknowledge::mirror {

using namespace test;  // NOLINT(google-build-using-namespace)
using ::testing::IsEmpty;

inline const std::string root = "documents/h.test/d";

struct Folder : ::testing::Test {
  // A front page that links to live and dead pages below it.
  void add_site(int live, int dead = 0) const {
    std::string links;
    for (int i = 0; i < live + dead; ++i) {
      links += "[p](/d/" + std::to_string(i) + ")\n";
      if (i < live) rig.service.add(page(i), "Text.");
    }
    rig.service.add(root, links);
  }
  static std::string page(int number) { return root + '/' + std::to_string(number); }

  Report mirror(const Form& form = {}) const {
    rig.service.clear_requests();
    Job in_form = job;
    in_form.form = form;
    return update(Client(rig.options), folder.path(), in_form);
  }

  Report next_day() const {
    rig.clock->advance(24h);
    return mirror();
  }

  // As git would leave it: without the files that it ignores.
  void clone() const { fs::remove_all(folder.file(".devknowledge/local")); }

  // Those that git would see.
  std::map<std::string, std::string> files() const {
    std::map<std::string, std::string> all;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      const std::string path = to_text(entry.path().lexically_relative(folder.path()));
      const std::optional<std::string> text = read_file(entry);
      if (text && !path.starts_with(".devknowledge/local/")) all[path] = *text;
    }
    return all;
  }

  void copy_sample(const std::string& name) const {
    fs::copy(fs::path(DEVKNOWLEDGE_SAMPLES) / name, folder.path(), fs::copy_options::recursive);
  }

  Client reader() const { return Client(client_options(folder.path())); }

  Rig rig{0};
  TempFolder folder;
  Job job{.names = {root}, .follow = {root}};
};

}  // namespace devknowledge::mirror
