devknowledge_library(testing
  corpus_built_in.cpp
  corpus_files.cpp
  fake_service.cpp
  fake_transport.cpp
  library.cpp
  $<TARGET_OBJECTS:devknowledge_corpus>)

if(devknowledge_WITH_HTTP_SERVER)
  target_sources(devknowledge_testing PRIVATE
    http_errors.cpp http_mcp.cpp http_rest.cpp http_server.cpp
    $<TARGET_OBJECTS:devknowledge_mcp_protocol>)
  target_link_libraries(devknowledge_testing PRIVATE httplib::httplib)
endif()
