# libFuzzer targets, under ASan and UBSan. The tests are short seeded runs. For a long one:
#   NAME_fuzzer -max_total_time=600 -dict=tests/fuzz/words.dict SCRATCH_FOLDER tests/fuzz/seeds/NAME

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "DEVKNOWLEDGE_BUILD_FUZZERS needs Clang.")
endif()

# The few sources that the parsers need are compiled again, so the library itself stays as it is.
set(src ${PROJECT_SOURCE_DIR}/src)
add_library(devknowledge_fuzzed STATIC parsers.cpp)
devknowledge_configure(devknowledge_fuzzed)
target_include_directories(devknowledge_fuzzed PUBLIC ${PROJECT_SOURCE_DIR}/include ${src})
target_compile_options(devknowledge_fuzzed PUBLIC -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS
                       -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_link_options(devknowledge_fuzzed PUBLIC -fsanitize=fuzzer,address,undefined)
target_link_libraries(devknowledge_fuzzed PRIVATE CURL::libcurl nlohmann_json::nlohmann_json)
if(devknowledge_WITH_SIMDJSON)
  target_compile_definitions(devknowledge_fuzzed PRIVATE DEVKNOWLEDGE_WITH_SIMDJSON)
  target_link_libraries(devknowledge_fuzzed PRIVATE simdjson::simdjson)
endif()

# Adds <name>_fuzzer from <name>.cpp and any further sources.
function(devknowledge_fuzzer name)
  add_executable(${name}_fuzzer ${name}.cpp ${ARGN})
  devknowledge_configure(${name}_fuzzer)
  target_link_libraries(${name}_fuzzer PRIVATE devknowledge_fuzzed)
  # libFuzzer writes what it finds to the first folder.
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/found/${name})
  add_test(NAME Fuzz.${name}
           COMMAND ${name}_fuzzer -seed=1 -runs=10000 -dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict
                   found/${name} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
  set_tests_properties(Fuzz.${name} PROPERTIES TIMEOUT 120 LABELS fuzz)
endfunction()

foreach(name errors filters masks replies sse stored times)
  devknowledge_fuzzer(${name})
endforeach()

devknowledge_fuzzer(names ${src}/tool/addresses.cpp)
target_link_libraries(names_fuzzer PRIVATE CURL::libcurl)

if(devknowledge_WITH_FTS5)
  set(mirror_sources
    corpus/catalog.cpp corpus/page_text.cpp corpus/paths.cpp
    mirror/files.cpp mirror/journal.cpp mirror/page_file.cpp mirror/platform/symbolic_links.cpp
    mirror_reader/matching.cpp)
  list(TRANSFORM mirror_sources PREPEND ${src}/)
  devknowledge_fuzzer(mirrors ${mirror_sources})
  target_link_libraries(mirrors_fuzzer PRIVATE SQLite::SQLite3)
endif()

if(devknowledge_BUILD_MARKDOWN)
  # What a Page is made of. The rest of the add-on needs a Client.
  get_target_property(page_sources devknowledge_markdown SOURCES)
  list(FILTER page_sources EXCLUDE REGEX "context|packing")
  list(TRANSFORM page_sources PREPEND ${src}/markdown/)
  add_library(devknowledge_fuzzed_pages STATIC ${page_sources})
  devknowledge_configure(devknowledge_fuzzed_pages)
  target_link_libraries(devknowledge_fuzzed_pages PUBLIC devknowledge_fuzzed PRIVATE md4c::md4c)

  devknowledge_fuzzer(pages)
  target_link_libraries(pages_fuzzer PRIVATE devknowledge_fuzzed_pages)
  devknowledge_fuzzer(server ${src}/mcp_server/page_entry.cpp ${src}/mcp_server/page_replies.cpp
    ${src}/mcp_server/protocol.cpp ${src}/mcp_server/tool_schema.cpp)
  target_link_libraries(server_fuzzer PRIVATE devknowledge_fuzzed_pages nlohmann_json::nlohmann_json)
endif()
