# Unlike the tests, these are optimised.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")

function(devknowledge_bench_program name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  devknowledge_configure(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
endfunction()

set(peer CURL::libcurl nlohmann_json::nlohmann_json)
devknowledge_bench_program(bench_mirror SOURCES mirror.cpp LIBRARIES devknowledge)
devknowledge_bench_program(bench_mirror_hand_written SOURCES mirror_hand_written.cpp LIBRARIES ${peer})
devknowledge_bench_program(bench_load SOURCES load.cpp
  LIBRARIES devknowledge::sqlite devknowledge::redis)
devknowledge_bench_program(bench_sections SOURCES sections.cpp
  LIBRARIES devknowledge::markdown nlohmann_json::nlohmann_json)
devknowledge_bench_program(bench_mirror_search SOURCES mirror_search.cpp
  LIBRARIES devknowledge::mirror devknowledge_mcp_server nlohmann_json::nlohmann_json)
devknowledge_bench_program(bench_servers SOURCES servers.cpp
  LIBRARIES devknowledge_grpc_server OpenSSL::SSL)
devknowledge_bench_program(bench SOURCES caches.cpp calls.cpp jitter.cpp main.cpp pages.cpp processes.cpp
  quota.cpp traffic.cpp
  LIBRARIES devknowledge::testing devknowledge::grpc devknowledge::sqlite devknowledge::redis
            devknowledge::markdown gRPC::grpc++ protobuf::libprotobuf benchmark::benchmark ${peer})
target_include_directories(bench SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/src/grpc)
target_compile_definitions(bench PRIVATE
  BENCH_SERVERS="$<TARGET_FILE:bench_servers>"
  BENCH_MIRROR="$<TARGET_FILE:bench_mirror>"
  BENCH_MIRROR_HAND_WRITTEN="$<TARGET_FILE:bench_mirror_hand_written>"
  BENCH_TOOL="$<TARGET_FILE:devknowledge_tool>"
  BENCH_COMPILER="${CMAKE_CXX_COMPILER}"
  BENCH_SOURCE="${PROJECT_SOURCE_DIR}")
add_dependencies(bench bench_load bench_sections bench_servers bench_mirror bench_mirror_hand_written
                 bench_mirror_search devknowledge_tool)
