cmake_minimum_required(VERSION 3.22...3.27)
set(devknowledge_this_version 0.3.0)

# When two dependencies of one program each add a copy of us, the first copy serves both.
if(TARGET devknowledge)
  get_target_property(devknowledge_first_version devknowledge VERSION)
  if(devknowledge_first_version VERSION_LESS devknowledge_this_version)
    message(WARNING " devknowledge ${devknowledge_first_version} was added first, and is used in "
                    "place of this ${devknowledge_this_version}. Add the newer copy first.")
  endif()
  return()
endif()

get_directory_property(devknowledge_parents_cache CACHE_VARIABLES)
project(devknowledge VERSION ${devknowledge_this_version} LANGUAGES CXX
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
  include(cmake/Subproject.cmake)
  devknowledge_report_picked_up()
  cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL devknowledge_check_add_ons ${CMAKE_SOURCE_DIR})
  devknowledge_restore_cache(${devknowledge_parents_cache})
endif()
