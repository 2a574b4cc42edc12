vendor(${FIRST})
add_library(first INTERFACE)
target_link_libraries(first INTERFACE devknowledge::devknowledge)
