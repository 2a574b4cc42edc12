devknowledge_test(tool SOURCES commands_test.cpp hosts_test.cpp lists_test.cpp mirror_test.cpp parts_test.cpp
                               terminal_test.cpp
                  LIBRARIES devknowledge::testing nlohmann_json::nlohmann_json
                            $<TARGET_NAME_IF_EXISTS:devknowledge_grpc_server>)
target_include_directories(tool_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_dependencies(tool_test devknowledge_tool)
get_target_property(tool_features devknowledge_tool COMPILE_DEFINITIONS)
target_compile_definitions(tool_test PRIVATE
  ${tool_features} DEVKNOWLEDGE_TOOL_PATH="$<TARGET_FILE:devknowledge_tool>"
  DEVKNOWLEDGE_AGENTS_PAGE="${PROJECT_SOURCE_DIR}/docs/agents.md")
