# The core's dependencies: a parent's target first, then the system's, then a pinned download.

find_package(Threads REQUIRED)
if(NOT TARGET CURL::libcurl)
  find_package(CURL 7.84 REQUIRED)
endif()

if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.10 QUIET)
endif()

devknowledge_part(WITH_SIMDJSON "Tokenize JSON with simdjson" DEFAULT AUTO
                  NEEDS "simdjson::simdjson:simdjson")
