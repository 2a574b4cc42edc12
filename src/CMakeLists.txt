devknowledge_library(devknowledge
  client.cpp
  credentials.cpp
  curl_network.cpp
  json.cpp
  json_nlohmann.cpp
  logger.cpp
  mcp.cpp
  process.cpp
  rest.cpp
  url.cpp)
target_include_directories(devknowledge PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(devknowledge
  PUBLIC Threads::Threads
  PRIVATE CURL::libcurl $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# Nobody edits a vendored copy, and as one unit it takes half the work to compile.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(devknowledge PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()

if(devknowledge_WITH_SIMDJSON)
  target_sources(devknowledge PRIVATE json_simdjson.cpp)
  target_link_libraries(devknowledge PRIVATE simdjson::simdjson)
  set_property(SOURCE json_nlohmann.cpp PROPERTY COMPILE_DEFINITIONS DEVKNOWLEDGE_WITH_SIMDJSON)
endif()

if(devknowledge_WITH_OPENSSL)
  target_sources(devknowledge PRIVATE openssl.cpp)
  target_link_libraries(devknowledge PRIVATE OpenSSL::Crypto)
else()
  target_sources(devknowledge PRIVATE openssl_absent.cpp)
endif()

if(devknowledge_BUILD_TESTING)
  add_subdirectory(testing)
endif()

add_subdirectory(stores)

if(devknowledge_BUILD_GRPC)
  add_subdirectory(grpc)
endif()

if(devknowledge_BUILD_TOOL)
  add_subdirectory(tool)
endif()
