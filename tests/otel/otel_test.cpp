#include "devknowledge/otel.hpp"

#include <opentelemetry/exporters/memory/in_memory_metric_data.h>
#include <opentelemetry/exporters/memory/in_memory_metric_exporter_factory.h>
#include <opentelemetry/exporters/memory/in_memory_span_exporter_factory.h>
#include <opentelemetry/metrics/provider.h>
#include <opentelemetry/sdk/metrics/export/periodic_exporting_metric_reader_factory.h>
#include <opentelemetry/sdk/metrics/meter_provider_factory.h>
#include <opentelemetry/sdk/trace/simple_processor_factory.h>
#include <opentelemetry/sdk/trace/tracer_provider_factory.h>
#include <opentelemetry/trace/provider.h>

#include "support/rig.hpp"

namespace devknowledge::test {
namespace {

namespace api = opentelemetry;
namespace memory = api::exporter::memory;
using api::sdk::trace::SpanData;

struct Otel : ::testing::Test {
  Otel() {
    tracers = api::sdk::trace::TracerProviderFactory::Create(
        api::sdk::trace::SimpleSpanProcessorFactory::Create(
            memory::InMemorySpanExporterFactory::Create(span_data)));
    api::trace::Provider::SetTracerProvider(tracers);
    meters->AddMetricReader(api::sdk::metrics::PeriodicExportingMetricReaderFactory::Create(
        memory::InMemoryMetricExporterFactory::Create(metric_data), {}));
    api::metrics::Provider::SetMeterProvider(std::shared_ptr<api::metrics::MeterProvider>(meters));
    rig.options.observer = otel::make_observer();
  }

  std::vector<const SpanData*> spans_named(std::string_view ending) {
    for (auto& span : span_data->GetSpans()) spans.push_back(std::move(span));
    std::vector<const SpanData*> found;
    for (const auto& span : spans) {
      if (std::string(span->GetName()).ends_with(ending)) found.push_back(span.get());
    }
    return found;
  }

  template <class Point>
  std::vector<Point> points(const std::string& metric) {
    std::vector<Point> all;
    for (const auto& [attributes, point] : metric_data->Get("devknowledge", metric)) {
      all.push_back(api::nostd::get<Point>(point));
    }
    return all;
  }

  std::string all_text() {
    std::string text;
    for (const SpanData* span : spans_named("")) {
      text += std::string(span->GetDescription());
      for (const auto& [name, value] : span->GetAttributes()) {
        if (const auto* words = api::nostd::get_if<std::string>(&value)) text += *words;
      }
    }
    return text;
  }

  std::shared_ptr<memory::InMemorySpanData> span_data;
  std::vector<std::unique_ptr<SpanData>> spans;
  std::shared_ptr<api::trace::TracerProvider> tracers;
  std::shared_ptr<memory::SimpleAggregateInMemoryMetricData> metric_data =
      std::make_shared<memory::SimpleAggregateInMemoryMetricData>();
  std::shared_ptr<api::sdk::metrics::MeterProvider> meters =
      api::sdk::metrics::MeterProviderFactory::Create();
  Rig rig{5, {.latency = 50ms}};
};

TEST_F(Otel, EveryStepIsUnderTheCallersSpan) {
  const auto parent = tracers->GetTracer("test")->StartSpan("parent");
  const api::trace::Scope scope(parent);
  ASSERT_THAT(Client(rig.options).search_documents_async("widget").get(), IsOk());
  for (const char* step : {"devknowledge.search", "devknowledge.batch_get"}) {
    ASSERT_THAT(spans_named(step), SizeIs(1));
    EXPECT_EQ(spans_named(step)[0]->GetParentSpanId(), parent->GetContext().span_id());
  }
}

TEST_F(Otel, AnAttemptLinksToEveryCallThatItCarries) {
  rig.clock->pause();
  const Client client(rig.options);
  auto list = client.batch_get_async(page_names(3));
  auto one = client.get_async(page_name(1));
  rig.clock->advance(1s);
  ASSERT_THAT(one.get(), IsOk());
  ASSERT_THAT(list.get(), IsOk());
  const SpanData& attempt = *spans_named("/BatchGetDocuments").at(0);
  EXPECT_EQ(attempt.GetSpanKind(), api::trace::SpanKind::kClient);
  ASSERT_THAT(attempt.GetLinks(), SizeIs(2));
  EXPECT_EQ(attempt.GetLinks()[1].GetSpanContext().span_id(),
            spans_named("devknowledge.get").at(0)->GetSpanId());
}

TEST_F(Otel, AnAttemptsSpanAndMetricHaveTheNamesOfTheConventions) {
  using ::testing::Key;
  ASSERT_THAT(Client(rig.options).get("h.test/absent"), FailsWith(StatusCode::NotFound));
  meters->ForceFlush();
  const auto conventional =
      ::testing::IsSupersetOf({Key("rpc.system.name"), Key("rpc.method"), Key("rpc.status_code"),
                               Key("server.address"), Key("server.port"), Key("error.type")});
  EXPECT_THAT(spans_named("/GetDocument").at(0)->GetAttributes(), conventional);
  const auto& measured = metric_data->Get("devknowledge", "rpc.client.call.duration");
  ASSERT_THAT(measured, SizeIs(1));
  const auto& attributes = measured.begin()->first;
  ASSERT_THAT(attributes, conventional);
  EXPECT_EQ(api::nostd::get<std::string>(attributes.at("rpc.status_code")), "NOT_FOUND");
  EXPECT_GT(api::nostd::get<std::int32_t>(attributes.at("server.port")), 0);
}

TEST_F(Otel, TextIsRecordedOnlyOnRequestAndTheKeyNever) {
  const auto ask = [this] {
    const Client client(rig.options);
    EXPECT_THAT(client.search_page("private words"), IsOk());
    EXPECT_THAT(client.get("h.test/private"), FailsWith(StatusCode::NotFound));
  };
  ask();
  EXPECT_THAT(all_text(),
              ::testing::AllOf(HasSubstr("NOT_FOUND"), ::testing::Not(HasSubstr("private"))));
  rig.options.observer = otel::make_observer({.record_text = true});
  ask();
  EXPECT_THAT(all_text(),
              ::testing::AllOf(HasSubstr("private words"), ::testing::Not(HasSubstr("test-key"))));
}

TEST_F(Otel, CountsLatencyHitsRefusalsAndTheQuotaLeft) {
  using namespace api::sdk::metrics;  // NOLINT(google-build-using-namespace)
  const Client client(rig.options);
  const auto gauge = otel::watch_quota(client);
  rig.service.script(raw(429, "", {{"retry-after", "1"}}));
  for (int i = 0; i < 3; ++i) ASSERT_THAT(client.get(page_name(0)), IsOk());
  meters->ForceFlush();
  const auto sum = [this](const std::string& name) {
    return api::nostd::get<std::int64_t>(points<SumPointData>(name).at(0).value_);
  };
  EXPECT_EQ(sum("devknowledge.client.cache.hits"), 2);
  EXPECT_EQ(sum("devknowledge.client.refusals"), 1);
  EXPECT_THAT(points<HistogramPointData>("rpc.client.call.duration"), SizeIs(2));
  EXPECT_THAT(points<HistogramPointData>("devknowledge.client.operation.duration"), SizeIs(2));
  const auto left = points<LastValuePointData>("devknowledge.client.quota.remaining");
  ASSERT_THAT(left, SizeIs(4));
  EXPECT_EQ(api::nostd::get<std::int64_t>(left[2].value_), client.stats().quota.documents.left);
}

}  // namespace
}  // namespace devknowledge::test
