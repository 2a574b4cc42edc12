cmake_minimum_required(VERSION 3.22...3.27)
get_directory_property(devknowledge_parents_cache CACHE_VARIABLES)
project(devknowledge VERSION 0.3.0 LANGUAGES CXX
        DESCRIPTION "C++ client for Google's Developer Knowledge API")

option(DEVKNOWLEDGE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(DEVKNOWLEDGE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(DEVKNOWLEDGE_BUILD_FUZZERS "Build the fuzzers with the tests; needs Clang" OFF)
option(DEVKNOWLEDGE_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
option(DEVKNOWLEDGE_STRICT "Compile with strict warnings, as errors" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(src)

if(DEVKNOWLEDGE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()

if(DEVKNOWLEDGE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(DEVKNOWLEDGE_INSTALL)
  include(cmake/Install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Reference.cmake)
else()
  devknowledge_restore_cache(${devknowledge_parents_cache})
endif()
