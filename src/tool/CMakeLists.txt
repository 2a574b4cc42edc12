add_executable(devknowledge_tool
  addresses.cpp
  agent_commands.cpp
  arguments.cpp
  console.cpp
  context.cpp
  emulator_command.cpp
  fetch_commands.cpp
  main.cpp
  manuals.cpp
  mirror_command.cpp
  name_list.cpp
  options.cpp
  output.cpp
  page_parts.cpp
  platform/$<IF:$<BOOL:${WIN32}>,windows,posix>.cpp
  store_choice.cpp
  store_commands.cpp
  variables.cpp)
devknowledge_configure(devknowledge_tool)
set_target_properties(devknowledge_tool PROPERTIES
  OUTPUT_NAME devknowledge RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(devknowledge_tool PRIVATE
  devknowledge::testing devknowledge_mcp_server devknowledge::mirror CLI11::CLI11
  $<TARGET_NAME_IF_EXISTS:devknowledge_grpc>
  $<TARGET_NAME_IF_EXISTS:devknowledge_redis>
  $<TARGET_NAME_IF_EXISTS:devknowledge_sqlite>)
target_compile_definitions(devknowledge_tool PRIVATE
  DEVKNOWLEDGE_TOOL_EMULATOR=$<BOOL:${devknowledge_WITH_HTTP_SERVER}>
  DEVKNOWLEDGE_TOOL_GRPC=$<TARGET_EXISTS:devknowledge_grpc>
  DEVKNOWLEDGE_TOOL_REDIS=$<TARGET_EXISTS:devknowledge_redis>
  DEVKNOWLEDGE_TOOL_SQLITE=$<TARGET_EXISTS:devknowledge_sqlite>)

# The tool writes its own man page and completions.
if(NOT CMAKE_CROSSCOMPILING)
  set(manuals ${PROJECT_BINARY_DIR}/share)
  add_custom_command(TARGET devknowledge_tool POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E make_directory
            ${manuals}/man/man1 ${manuals}/bash-completion/completions ${manuals}/zsh/site-functions
    COMMAND devknowledge_tool manual man > ${manuals}/man/man1/devknowledge.1
    COMMAND devknowledge_tool manual bash > ${manuals}/bash-completion/completions/devknowledge
    COMMAND devknowledge_tool manual zsh > ${manuals}/zsh/site-functions/_devknowledge)
endif()
