devknowledge_test(mirror SOURCES bad_days_test.cpp mirror_test.cpp reading_test.cpp
                  LIBRARIES devknowledge::mirror devknowledge::testing)
if(devknowledge_WITH_FTS5)
  target_sources(mirror_test PRIVATE search_test.cpp)
endif()
target_include_directories(mirror_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(mirror_test PRIVATE
  DEVKNOWLEDGE_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
