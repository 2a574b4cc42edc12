devknowledge_test(mirror SOURCES bad_days_test.cpp mirror_test.cpp
                  LIBRARIES devknowledge_mirror devknowledge::testing)
target_compile_definitions(mirror_test PRIVATE
  DEVKNOWLEDGE_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
