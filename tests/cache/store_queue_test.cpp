// A user's own store: under load, without a quota, and throwing.

#include <atomic>
#include <future>
#include <stdexcept>

#include "support/memory_store.hpp"
#include "support/rig.hpp"

namespace devknowledge::test {
namespace {

TEST(StoreQueue, ABurstOfCallsSharesItsLookups) {
  struct CountingStore : MemoryStore {
    using MemoryStore::MemoryStore;
    Result<std::vector<std::optional<std::string>>> get(
        std::span<const std::string> keys) override {
      if (go.valid()) go.get();
      ++lookups;
      return MemoryStore::get(keys);
    }
    std::future<void> go;
    std::atomic<int> lookups = 0;
  };
  Rig rig(5000);
  const auto store = std::make_shared<CountingStore>(rig.clock);
  rig.options.store = store;
  EXPECT_THAT(Client(rig.options).batch_get(page_names(5000)), Each(IsOk()));
  rig.service.clear_requests();
  store->lookups = 0;
  std::promise<void> go;
  store->go = go.get_future();

  const Client client(rig.options);
  std::vector<Future<Document>> pages;
  for (const std::string& name : page_names(5000)) pages.push_back(client.get_async(name));
  go.set_value();
  for (Future<Document>& page : pages) ASSERT_THAT(page.get(), IsOk());
  EXPECT_EQ(rig.requests(), 0U);
  EXPECT_LE(store->lookups, 52);
}

TEST(StoreQueue, AReservationDoesNotWaitBehindAWrite) {
  struct StuckStore : MemoryStore {
    using MemoryStore::MemoryStore;
    Status put(std::span<const StoreEntry> entries) override {
      if (go.valid()) go.get();
      return MemoryStore::put(entries);
    }
    std::future<void> go;
  };
  Rig rig(3);
  const auto store = std::make_shared<StuckStore>(rig.clock);
  std::promise<void> go;
  store->go = go.get_future();
  rig.options.store = store;
  const Client client(rig.options);
  for (const std::string& name : page_names(3))
    EXPECT_THAT(client.get(name, CallOptions().cache(CacheMode::Refresh)), IsOk());
  EXPECT_EQ(client.shared_quota().value().documents.used, 3);
  go.set_value();
}

struct StoreErrors : Observer {
  void on_store_error(const Status& status) override { all.push_back(status.to_string()); }
  std::vector<std::string> all;
};

class CacheAlone : public Store {
 public:
  explicit CacheAlone(std::shared_ptr<Clock> clock) : entries_(std::move(clock)) {}
  Result<std::vector<std::optional<std::string>>> get(std::span<const std::string> keys) override {
    return entries_.get(keys);
  }
  Status put(std::span<const StoreEntry> entries) override { return entries_.put(entries); }
  Status erase(std::span<const std::string> keys) override { return entries_.erase(keys); }
  Result<StoreSize> size() override { return entries_.size(); }
  Status clear() override { return entries_.clear(); }

 private:
  MemoryStore entries_;
};

TEST(OwnStore, ACacheAloneIsSharedAndEachClientPacesItself) {
  const auto search_often = [](const Rig& rig) {
    const Client client(rig.options);
    for (int i = 0; i < 150; ++i) ASSERT_THAT(client.search_page(std::to_string(i)), IsOk());
  };
  Rig rig;
  const auto errors = std::make_shared<StoreErrors>();
  rig.options.observer = errors;
  rig.options.store = std::make_shared<CacheAlone>(rig.clock);
  search_often(rig);
  const Rig without_store;
  search_often(without_store);
  EXPECT_EQ(rig.times(), without_store.times());

  rig.service.clear_requests();
  EXPECT_THAT(Client(rig.options).search_page("149"), IsOk());
  EXPECT_EQ(rig.requests(), 0U);
  EXPECT_THAT(Client(rig.options).shared_quota(), FailsWith(StatusCode::FailedPrecondition));
  EXPECT_THAT(errors->all, ElementsAre());
}

TEST(OwnStore, AnExceptionCountsAsAnInternalError) {
  struct Throwing : MemoryStore {
    using MemoryStore::MemoryStore;
    Result<std::vector<std::optional<std::string>>> get(
        std::span<const std::string> /*keys*/) override {
      throw std::runtime_error("no cache");
    }
    Result<std::vector<WindowState>> inspect(std::span<const QuotaWindow> /*windows*/) override {
      throw std::runtime_error("no quota");
    }
  };
  Rig rig;
  const auto errors = std::make_shared<StoreErrors>();
  rig.options.observer = errors;
  rig.options.store = std::make_shared<Throwing>(rig.clock);
  EXPECT_THAT(Client(rig.options).get(page_name(0)), IsOk());
  EXPECT_THAT(errors->all, ElementsAre("INTERNAL: The program's own code threw: no cache.",
                                       "INTERNAL: The program's own code threw: no quota."));
  EXPECT_THAT(Client(rig.options).shared_quota(), FailsWith(StatusCode::Internal));
}

}  // namespace
}  // namespace devknowledge::test
