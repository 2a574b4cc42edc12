include(GoogleTest)
# For support/mock_tls.hpp. Tests that need it are left out unless OpenSSL::SSL is a target.
find_package(OpenSSL 3 QUIET)

# Optimising a test takes far longer than it saves.
add_compile_options(-O0)

add_library(devknowledge_clean_environment OBJECT support/clean_environment.cpp)
target_link_libraries(devknowledge_clean_environment PUBLIC devknowledge)
devknowledge_configure(devknowledge_clean_environment)
target_include_directories(devknowledge_clean_environment PUBLIC ${PROJECT_SOURCE_DIR}/tests)

# Adds the GoogleTest program <name>_test. Its sources are compiled as one unit when
# CMAKE_UNITY_BUILD is on, so their file-local names must differ. It runs without the user's
# credentials, proxy and home folder, and with a closed port as endpoint, unless KEEP_ENVIRONMENT.
function(devknowledge_test name)
  cmake_parse_arguments(arg "KEEP_ENVIRONMENT" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_test ${arg_SOURCES})
  devknowledge_configure(${name}_test)
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE devknowledge GTest::gmock_main ${arg_LIBRARIES})
  if(NOT arg_KEEP_ENVIRONMENT)
    target_link_libraries(${name}_test PRIVATE devknowledge_clean_environment)
  endif()
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 120 LABELS ${name})
endfunction()

if(devknowledge_WITH_HTTP_SERVER)
  add_executable(with_emulator support/with_emulator.cpp)
  devknowledge_configure(with_emulator)
  target_link_libraries(with_emulator PRIVATE devknowledge::testing devknowledge_clean_environment)
endif()

if(TARGET devknowledge::grpc)
  add_library(devknowledge_grpc_server STATIC support/grpc_server.cpp)
  devknowledge_configure(devknowledge_grpc_server)
  target_include_directories(devknowledge_grpc_server PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_include_directories(devknowledge_grpc_server SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/src/grpc)
  target_link_libraries(devknowledge_grpc_server
    PUBLIC devknowledge::grpc devknowledge::testing gRPC::grpc++)
endif()

# Adds a test that runs COMMAND against an emulator on loopback. It must succeed, and print
# something that matches OUTPUT.
function(devknowledge_emulated_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT" "COMMAND")
  if(NOT TARGET with_emulator)
    return()
  endif()
  add_test(NAME ${name} COMMAND with_emulator ${arg_COMMAND})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120 PASS_REGULAR_EXPRESSION "${arg_OUTPUT}"
                       FAIL_REGULAR_EXPRESSION "with_emulator: the command failed")
endfunction()

devknowledge_test(base SOURCES
  base/builders_test.cpp base/classifier_test.cpp base/on_stop_test.cpp base/retry_test.cpp
  json/json_test.cpp)
devknowledge_test(engine LIBRARIES devknowledge::testing SOURCES
  cache/cache_test.cpp cache/store_queue_test.cpp engine/async_test.cpp engine/calls_test.cpp
  engine/event_source_test.cpp engine/observer_test.cpp)
devknowledge_test(scheduler LIBRARIES devknowledge::testing SOURCES
  scheduler/anonymous_test.cpp scheduler/batching_test.cpp scheduler/faults_test.cpp
  scheduler/live_traffic_test.cpp scheduler/pacing_test.cpp scheduler/plain_client_test.cpp
  scheduler/retries_test.cpp scheduler/simulation_test.cpp scheduler/units_test.cpp
  scheduler/wording_test.cpp)

devknowledge_test(mcp SOURCES
  mcp/session_test.cpp mcp/sse_test.cpp mcp/stream_test.cpp mcp/tools_test.cpp)

if(TARGET devknowledge::markdown)
  add_subdirectory(markdown)
endif()

if(TARGET devknowledge_tool)
  add_subdirectory(mirror)
  add_subdirectory(mcp_server)
endif()

if(TARGET devknowledge::grpc AND TARGET OpenSSL::SSL)
  devknowledge_test(grpc SOURCES grpc/grpc_test.cpp LIBRARIES devknowledge_grpc_server OpenSSL::SSL)
  add_executable(grpc_server_program grpc/server_program.cpp)
  devknowledge_configure(grpc_server_program)
  target_link_libraries(grpc_server_program PRIVATE devknowledge_grpc_server)
  target_compile_definitions(grpc_test PRIVATE SERVER_PROGRAM="$<TARGET_FILE:grpc_server_program>")
  add_dependencies(grpc_test grpc_server_program)
endif()

if(devknowledge_WITH_HTTP_SERVER)
  devknowledge_test(contract SOURCES contract/contract_test.cpp LIBRARIES devknowledge::testing)
  if(TARGET devknowledge::grpc)
    target_link_libraries(contract_test PRIVATE devknowledge_grpc_server)
    target_compile_definitions(contract_test PRIVATE DEVKNOWLEDGE_TEST_GRPC)
  endif()
  if(TARGET devknowledge::grpc AND TARGET devknowledge_tool)
    add_subdirectory(interop)
  endif()
endif()

if(TARGET devknowledge::sqlite AND TARGET devknowledge::redis)
  add_subdirectory(stores)
endif()

if(TARGET devknowledge::otel AND TARGET opentelemetry-cpp::in_memory_metric_exporter)
  devknowledge_test(otel SOURCES otel/otel_test.cpp LIBRARIES
    devknowledge::otel devknowledge::testing opentelemetry-cpp::trace opentelemetry-cpp::metrics
    opentelemetry-cpp::in_memory_span_exporter opentelemetry-cpp::in_memory_metric_exporter)
endif()

add_subdirectory(asio)
add_subdirectory(emulator)
add_subdirectory(live)
if(TARGET devknowledge_tool AND devknowledge_WITH_HTTP_SERVER)
  add_subdirectory(tool)
endif()
if(DEVKNOWLEDGE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()

add_subdirectory(auth)
add_subdirectory(soak)
add_subdirectory(http)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(packaging)
endif()

if(DEVKNOWLEDGE_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()

devknowledge_part(BUILD_BENCHMARKS "Build the benchmarks; they need every add-on" DEFAULT OFF
                  NEEDS "benchmark::benchmark:benchmark" "devknowledge::grpc:"
                        "devknowledge::sqlite:" "devknowledge::redis:" "devknowledge_tool:")
if(devknowledge_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
