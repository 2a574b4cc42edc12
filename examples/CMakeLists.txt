# Beside the tests they are only checked, which needs no optimising.
if(DEVKNOWLEDGE_BUILD_TESTS)
  add_compile_options(-O0)
endif()

foreach(name quickstart search batch answer retry_policy async testing under_pressure)
  add_executable(example_${name} ${name}.cpp)
  devknowledge_configure(example_${name})
  target_link_libraries(example_${name} PRIVATE devknowledge::devknowledge)
endforeach()
target_link_libraries(example_testing PRIVATE devknowledge::testing)
target_link_libraries(example_under_pressure PRIVATE devknowledge::testing)

if(TARGET devknowledge::mirror)
  add_executable(example_ingest ingest.cpp)
  devknowledge_configure(example_ingest)
  target_link_libraries(example_ingest PRIVATE devknowledge::mirror)
endif()

if(TARGET httplib::httplib)
  add_executable(example_httplib_transport httplib_transport.cpp)
  devknowledge_configure(example_httplib_transport)
  target_link_libraries(example_httplib_transport PRIVATE
    devknowledge::devknowledge httplib::httplib nlohmann_json::nlohmann_json)
endif()

find_path(devknowledge_asio_folder asio/bind_cancellation_slot.hpp)
if(devknowledge_asio_folder)
  add_executable(example_asio asio.cpp)
  devknowledge_configure(example_asio)
  devknowledge_use_asio(example_asio ${devknowledge_asio_folder})
  target_link_libraries(example_asio PRIVATE devknowledge::devknowledge)
endif()

if(TARGET devknowledge::otel AND TARGET opentelemetry-cpp::ostream_span_exporter)
  add_executable(example_otel otel.cpp)
  devknowledge_configure(example_otel)
  target_link_libraries(example_otel PRIVATE
    devknowledge::otel opentelemetry-cpp::trace opentelemetry-cpp::ostream_span_exporter)
endif()
