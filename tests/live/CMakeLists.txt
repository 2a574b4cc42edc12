# Not a devknowledge_test: CTest must never run it in the user's own environment.
add_executable(live_test live_test.cpp)
devknowledge_configure(live_test)
target_link_libraries(live_test PRIVATE devknowledge GTest::gmock)
set_target_properties(live_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

devknowledge_emulated_test(LiveSuite.PassesOnTheEmulator
  COMMAND $<TARGET_FILE:live_test> --live OUTPUT "PASSED +. [1-9]")
