# The core's dependencies: a parent's target first, then the system's, then a pinned download.

find_package(Threads REQUIRED)
if(NOT TARGET CURL::libcurl)
  find_package(CURL 7.81 REQUIRED)
endif()

if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.10 QUIET)
endif()
if(NOT TARGET nlohmann_json::nlohmann_json)
  # Only its headers are used, so that none of its options or targets reaches a parent.
  include(FetchContent)
  FetchContent_Declare(devknowledge_json
    URL https://github.com/nlohmann/json/releases/download/v3.12.0/json.tar.xz
    URL_HASH SHA256=42f6e95cad6ec532fd372391373363b62a14af6d771056dbfc86160e6dfff7aa
    SOURCE_SUBDIR include)
  FetchContent_MakeAvailable(devknowledge_json)
  add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
  target_include_directories(nlohmann_json::nlohmann_json
                             INTERFACE ${devknowledge_json_SOURCE_DIR}/include)
endif()

if(DEVKNOWLEDGE_BUILD_TESTS AND NOT TARGET GTest::gmock_main)
  find_package(GTest CONFIG QUIET)
endif()
if(DEVKNOWLEDGE_BUILD_TESTS AND NOT TARGET GTest::gmock_main)
  include(FetchContent)
  FetchContent_Declare(googletest
    URL https://github.com/google/googletest/releases/download/v1.17.0/googletest-1.17.0.tar.gz
    URL_HASH SHA256=65fab701d9829d38cb77c14acdc431d2108bfdbf8979e40eb8ae567edf10b27c)
  set(INSTALL_GTEST OFF)
  FetchContent_MakeAvailable(googletest)
endif()

devknowledge_part(WITH_SIMDJSON "Tokenize JSON with simdjson" DEFAULT AUTO
                  NEEDS "simdjson::simdjson:simdjson")
devknowledge_part(WITH_OPENSSL "Sign service account tokens with libcrypto" DEFAULT AUTO
                  NEEDS "OpenSSL::Crypto:OpenSSL 1.1.1 COMPONENTS Crypto")

devknowledge_part(BUILD_TOOL "Build the command-line tool"
                  NEEDS "CLI11::CLI11:CLI11" "md4c::md4c:md4c")
devknowledge_part(BUILD_MARKDOWN "Build devknowledge::markdown" NEEDS "md4c::md4c:md4c")
devknowledge_part(BUILD_MIRROR "Build devknowledge::mirror" NEEDS "md4c::md4c:md4c")
if(devknowledge_BUILD_TOOL)
  set(devknowledge_BUILD_MIRROR ON)
endif()
if(devknowledge_BUILD_MIRROR)
  set(devknowledge_BUILD_MARKDOWN ON)
  devknowledge_part(WITH_FTS5 "Search mirrors with SQLite" DEFAULT AUTO
                    NEEDS "SQLite::SQLite3:SQLite3 3.24")
endif()

# The emulator, which the tests, the examples and the tool all use.
devknowledge_part(BUILD_TESTING "Build the emulator, devknowledge::testing")
if(DEVKNOWLEDGE_BUILD_TESTS OR DEVKNOWLEDGE_BUILD_EXAMPLES OR devknowledge_BUILD_TOOL)
  set(devknowledge_BUILD_TESTING ON)
endif()
if(devknowledge_BUILD_TESTING)
  devknowledge_part(WITH_HTTP_SERVER "Give the emulator its HTTP server" DEFAULT AUTO
                    NEEDS "httplib::httplib:httplib")
endif()

devknowledge_part(BUILD_OTEL "Build devknowledge::otel"
                  NEEDS "opentelemetry-cpp::api:opentelemetry-cpp CONFIG")
# Its package accepts only the exact version that is asked for, so find_package cannot do this.
if(devknowledge_BUILD_OTEL AND opentelemetry-cpp_VERSION
   AND opentelemetry-cpp_VERSION VERSION_LESS 1.13)
  if(NOT DEVKNOWLEDGE_BUILD_OTEL STREQUAL "AUTO")
    message(FATAL_ERROR "devknowledge::otel needs opentelemetry-cpp 1.13 or later.")
  endif()
  message(STATUS "devknowledge: DEVKNOWLEDGE_BUILD_OTEL is off, as it needs opentelemetry-cpp 1.13")
  set(devknowledge_BUILD_OTEL OFF)
endif()
devknowledge_part(BUILD_SQLITE "Build devknowledge::sqlite" NEEDS "SQLite::SQLite3:SQLite3 3.24")
devknowledge_part(BUILD_REDIS "Build devknowledge::redis" NEEDS "hiredis::hiredis:hiredis")

# A parent that builds gRPC from source may have it only under its plain name.
if(TARGET grpc++ AND NOT TARGET gRPC::grpc++)
  add_library(gRPC::grpc++ INTERFACE IMPORTED)
  target_link_libraries(gRPC::grpc++ INTERFACE grpc++)
endif()
# Debian's gRPC config stops the whole configure step unless its plugins are installed too.
find_program(devknowledge_grpc_plugin grpc_cpp_plugin NO_CACHE)
if(NOT devknowledge_grpc_plugin AND NOT gRPC_DIR AND NOT DEVKNOWLEDGE_BUILD_GRPC STREQUAL "ON")
  set(CMAKE_DISABLE_FIND_PACKAGE_gRPC ON)
endif()
devknowledge_part(BUILD_GRPC "Build devknowledge::grpc"
                  NEEDS "gRPC::grpc++:gRPC CONFIG" "protobuf::protoc:Protobuf")
