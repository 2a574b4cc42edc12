# Objects, so that an installed emulator needs no further library.
add_library(devknowledge_mcp_protocol OBJECT protocol.cpp tool_schema.cpp)
devknowledge_configure(devknowledge_mcp_protocol)
set_target_properties(devknowledge_mcp_protocol PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(devknowledge_mcp_protocol PRIVATE devknowledge nlohmann_json::nlohmann_json)

if(devknowledge_BUILD_TOOL)
  add_library(devknowledge_mcp_server STATIC
    agent_tools.cpp google_tools.cpp page_entry.cpp page_replies.cpp stdio_server.cpp
    $<TARGET_OBJECTS:devknowledge_mcp_protocol>)
  devknowledge_configure(devknowledge_mcp_server)
  target_include_directories(devknowledge_mcp_server PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(devknowledge_mcp_server PUBLIC devknowledge::markdown)
endif()
