// The choice of roots for builds of libcurl that this machine does not have.

#include "devknowledge/detail/http/curl_setup.hpp"
#include "http/fixture.hpp"
#include "support/mock_tls.hpp"

namespace devknowledge::test {
namespace {

using detail::BuiltInRoots;
using detail::find_roots;
using detail::roots_to_try_first;
using detail::TlsLibrary;

struct Roots : ::testing::Test {
  static std::pair<std::string, std::string> paths(const detail::TrustedRoots& roots) {
    return {roots.file, roots.folder};
  }

  const MockCertificate root;
  const BuiltInRoots debian{root.ca_file(), root.ca_folder(), false, TlsLibrary::OpenSsl};
  const BuiltInRoots fedora{.file = root.ca_file(), .library = TlsLibrary::OpenSsl};
  const BuiltInRoots folder_only{.folder = root.ca_folder(), .library = TlsLibrary::OpenSsl};
  const BuiltInRoots keychain{.native_store = true, .library = TlsLibrary::OpenSsl};
  const BuiltInRoots windows{.native_store = true, .library = TlsLibrary::Schannel};
};

TEST_F(Roots, AreLeftToALibcurlThatHasItsOwn) {
  for (const BuiltInRoots& built_in : {debian, fedora, folder_only, keychain, windows}) {
    EXPECT_THAT(paths(find_roots("", built_in)), ::testing::Pair("", ""));
  }
}

TEST_F(Roots, AreTheSystemsForALibcurlFromAnotherMachine) {
  const TempFolder empty;
  for (const BuiltInRoots& vendored :
       {BuiltInRoots(), BuiltInRoots{empty.file("absent.pem"), root.ca_folder()},
        BuiltInRoots{.folder = empty.path()}}) {
    EXPECT_EQ(find_roots("", vendored).file, detail::system_roots_file());
  }
  EXPECT_NE(detail::system_roots_file(), "");
}

TEST_F(Roots, AVariablesFileKeepsLibcurlsFolderAndTheOptionDoesNot) {
  const ScopedVariable variable("SSL_CERT_FILE", "/company.pem");
  EXPECT_THAT(paths(find_roots("", debian)), ::testing::Pair("/company.pem", debian.folder));
  EXPECT_THAT(paths(find_roots("", fedora)), ::testing::Pair("/company.pem", ""));
  EXPECT_THAT(paths(find_roots("/only.pem", debian)), ::testing::Pair("/only.pem", ""));
}

TEST_F(Roots, NoVariableReplacesTheWindowsStore) {
  for (const char* name : {"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE"}) {
    const ScopedVariable variable(name, "/python.pem");
    EXPECT_THAT(paths(find_roots("", windows)), ::testing::Pair("", "")) << name;
  }
  EXPECT_EQ(find_roots("/only.pem", windows).file, "/only.pem");
  EXPECT_THAT(detail::roots_advice("", windows), HasSubstr("Add the CA to the Windows store"));
}

TEST_F(Roots, OnlyAFolderThatIsTrustedAnywayIsTriedFirst) {
  const std::optional<detail::TrustedRoots> quick = roots_to_try_first({}, debian);
  ASSERT_TRUE(quick);
  EXPECT_EQ(quick->folder, debian.folder);
  EXPECT_THAT(quick->file, ::testing::StartsWith(debian.folder));
  EXPECT_TRUE(roots_to_try_first({.ca_folder = root.ca_folder()}, fedora));

  EXPECT_FALSE(roots_to_try_first({}, fedora));
  EXPECT_FALSE(roots_to_try_first({}, keychain));
  EXPECT_FALSE(roots_to_try_first({.ca_file = detail::system_roots_file()}, debian));
  EXPECT_FALSE(roots_to_try_first({.ca_file = "/a.pem", .ca_folder = root.ca_folder()}, debian));
}

TEST_F(Roots, NullNeverStandsForNoFolderWhereItWouldRestoreTheBuiltInOne) {
  curl_version_info_data curl{};
  curl.version_num = 0x081500;
  EXPECT_EQ(detail::no_folder(curl), nullptr);
  curl.capath = "/etc/ssl/certs";
  EXPECT_STREQ(detail::no_folder(curl), "/dev/null");
  curl.version_num = 0x081400;
  EXPECT_EQ(detail::no_folder(curl), nullptr);
}

}  // namespace
}  // namespace devknowledge::test
