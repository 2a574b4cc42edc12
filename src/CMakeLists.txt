devknowledge_library(devknowledge devknowledge.cpp)
target_include_directories(devknowledge PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(devknowledge
  PUBLIC Threads::Threads
  PRIVATE CURL::libcurl $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# By default GCC inlines until a large file has grown by 40%. Here most of that goes to code that
# seldom runs, and costs an eighth of the time to compile.
target_compile_options(devknowledge PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=10>)

if(WIN32)
  target_link_libraries(devknowledge PUBLIC ws2_32)
endif()

if(devknowledge_WITH_SIMDJSON)
  target_compile_definitions(devknowledge PRIVATE DEVKNOWLEDGE_WITH_SIMDJSON)
  target_link_libraries(devknowledge PRIVATE simdjson::simdjson)
endif()

if(devknowledge_WITH_OPENSSL)
  target_compile_definitions(devknowledge PRIVATE DEVKNOWLEDGE_WITH_OPENSSL)
  target_link_libraries(devknowledge PRIVATE OpenSSL::Crypto)
endif()

if(devknowledge_WITH_HTTP_SERVER OR devknowledge_BUILD_TOOL)
  add_subdirectory(mcp_server)
endif()

if(devknowledge_BUILD_TESTING OR devknowledge_BUILD_MIRROR)
  add_subdirectory(corpus)
endif()

if(devknowledge_BUILD_TESTING)
  add_subdirectory(emulator)
endif()

foreach(part markdown mirror otel sqlite redis grpc tool)
  string(TOUPPER ${part} option)
  if(devknowledge_BUILD_${option})
    add_subdirectory(${part})
  endif()
endforeach()

if(devknowledge_BUILD_MIRROR)
  add_subdirectory(mirror_reader)
endif()
