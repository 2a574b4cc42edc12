set(DEVKNOWLEDGE_BUILD_TESTING ON)
vendor(${SECOND})
add_library(second INTERFACE)
target_link_libraries(second INTERFACE devknowledge::testing)
