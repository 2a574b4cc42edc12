# A parent with its own curl, JSON, GoogleTest, test and install rule, and no version. It writes
# down its state, and adds devknowledge only if VENDORED names the source.

cmake_minimum_required(VERSION 3.22)
project(parent LANGUAGES CXX)
enable_testing()

find_path(own_curl_include curl/curl.h REQUIRED)
find_library(own_curl_library curl REQUIRED)
add_library(own_curl INTERFACE IMPORTED GLOBAL)
target_include_directories(own_curl INTERFACE ${own_curl_include})
target_link_libraries(own_curl INTERFACE ${own_curl_library})
add_library(CURL::libcurl ALIAS own_curl)

add_library(own_json INTERFACE)
target_include_directories(own_json SYSTEM INTERFACE ${JSON}/include)
target_compile_definitions(own_json INTERFACE PARENTS_JSON JSON_DIAGNOSTICS=1)
add_library(nlohmann_json::nlohmann_json ALIAS own_json)

add_library(gmock_main INTERFACE)
add_library(GTest::gmock_main ALIAS gmock_main)

add_test(NAME parents_test COMMAND ${CMAKE_COMMAND} -E true)
install(FILES CMakeLists.txt DESTINATION share/parent)

function(write_targets folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  file(APPEND ${PROJECT_BINARY_DIR}/state "targets;${targets};")
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    write_targets(${child})
  endforeach()
endfunction()

if(VENDORED)
  add_subdirectory(${VENDORED} vendored)
endif()

file(REMOVE ${PROJECT_BINARY_DIR}/state)
write_targets(${PROJECT_SOURCE_DIR})
get_directory_property(variables VARIABLES)
foreach(variable IN LISTS variables)
  file(APPEND ${PROJECT_BINARY_DIR}/state "${variable}=${${variable}};")
endforeach()

if(VENDORED)
  add_executable(bad_replies bad_replies.cpp)
  target_include_directories(bad_replies PRIVATE .)
  target_link_libraries(bad_replies PRIVATE devknowledge::devknowledge)
endif()
