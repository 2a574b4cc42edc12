// Gets from a Client on a folder.
#include <thread>

#include "fixture.hpp"

namespace devknowledge::mirror {
namespace {

using Reading = Folder;

TEST_F(Reading, EveryFormGivesWhatTheServiceGave) {
  job = {.names = {rig.service.add({.name = root + "/a:b",
                                    .content = "---\ntitle: Its own\n---\n## Not the title\n",
                                    .description = "About.",
                                    .title = "The title"})}};
  const auto whole = GetRequest(job.names[0]);
  const Client service(rig.options);
  for (const Form& form : {Form{}, Form{.front_matter = true}, Form{.json = true}}) {
    fs::remove_all(folder.path());
    mirror(form);
    for (const GetRequest& request : {whole, GetRequest(whole).view(DocumentView::Basic),
                                      GetRequest(whole).fields(fields::document.title)}) {
      EXPECT_EQ(reader().get(request).value(), service.get(request).value());
    }
  }
}

TEST_F(Reading, AMissingPageIsNotInThisMirrorAndFailsAlone) {
  add_site(60);
  mirror();
  rig.service.clear_requests();
  std::vector<std::string> names(120);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = page(static_cast<int>(i * 7 % 120));
  const auto pages = reader().batch_get(names);
  for (std::size_t i = 0; i < names.size(); ++i) EXPECT_EQ(pages[i].ok(), i * 7 % 120 < 60);
  const Status missing = pages[10].status();
  EXPECT_EQ(missing.code(), StatusCode::NotFound);
  EXPECT_EQ(missing.reason(), "NOT_IN_MIRROR");
  EXPECT_EQ(missing.message(), page(70) + " is not in this mirror.");
  EXPECT_EQ(rig.requests(), 0U);
}

TEST_F(Reading, SeesEachEditAndIgnoresLineEndsAndTheEnvironment) {
  const ScopedVariable credentials("GOOGLE_APPLICATION_CREDENTIALS", folder.file("absent"));
  const ScopedVariable endpoint("DEVELOPERKNOWLEDGE_ENDPOINT", "no URL");
  const Client client = reader();
  EXPECT_FALSE(client.get(root));
  folder.write("h.test/d.md", "\xef\xbb\xbf# One\r\n\r\nText.\r\n");
  EXPECT_EQ(client.get(root).value().content, "# One\n\nText.\n");
  EXPECT_EQ(client.get(root).value().title, "One");
  folder.write("h.test/d.md", "## Two\n");
  EXPECT_EQ(client.get(root).value().title, "");
  folder.write("h.test/d.md", "caf\xe9");
  EXPECT_THAT(client.get(root).status().message(), HasSubstr("not UTF-8"));
}

TEST_F(Reading, OneClientSeesEachChangeToTheCatalog) {
  folder.write("h.test/d.md", "Text.");
  const Client client = reader();
  const auto set_title = [this](const std::string& title) {
    folder.write(".devknowledge/names",
                 "devknowledge mirror 2\npage h.test/d\t{\"title\":\"" + title + "\"}\n");
  };
  // A stamp is trusted only after a while, so the longer pause has the catalog kept.
  for (const auto pause : {0ms, 30ms}) {
    for (const char* title : {"One", "Two"}) {
      set_title(title);
      std::this_thread::sleep_for(pause);
      EXPECT_EQ(client.get(root).value().title, title);
    }
  }
  fs::remove(folder.file(".devknowledge/names"));
  EXPECT_EQ(client.get(root).value().title, "");
}

TEST_F(Reading, NoNameOrLinkLeadsOutOfTheFolder) {
  folder.write("secret.test/x.md", "Secret.");
  folder.write("mirror/h.test/d.md", "Text.");
  fs::create_symlink(folder.file("secret.test/x.md"), folder.file("mirror/h.test/x.md"));
  fs::create_directory_symlink(folder.file("secret.test"), folder.file("mirror/o.test"));
  const Client client(client_options(folder.file("mirror")));
  EXPECT_TRUE(client.get(root));
  for (const char* name : {"h.test/x", "o.test/x", "documents/../secret.test/x"}) {
    EXPECT_EQ(client.get(name).status().code(), StatusCode::NotFound) << name;
  }
}

TEST_F(Reading, AFolderThatIsNotThereOrOfALaterFormatIsAnError) {
  EXPECT_THAT(Client(client_options(folder.file("absent"))).status().message(),
              HasSubstr("There is no folder"));
  EXPECT_FALSE(Client(client_options("")).status().ok());
  folder.write(".devknowledge/names", "devknowledge mirror 3\n");
  EXPECT_THAT(reader().get(root).status().message(), HasSubstr("later devknowledge"));
}

}  // namespace
}  // namespace devknowledge::mirror
