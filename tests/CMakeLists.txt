if(NOT TARGET GTest::gmock_main)
  find_package(GTest CONFIG REQUIRED)
endif()
include(GoogleTest)

# Adds the GoogleTest program <name>_test. Its sources are compiled as one unit when
# CMAKE_UNITY_BUILD is on, so their file-local names must differ.
function(devknowledge_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_test ${arg_SOURCES})
  devknowledge_configure(${name}_test)
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE devknowledge GTest::gmock_main ${arg_LIBRARIES})
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120 LABELS ${name})
endfunction()

devknowledge_test(mcp SOURCES mcp/sse_test.cpp)
