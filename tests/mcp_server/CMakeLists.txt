devknowledge_test(mcp_server SOURCES server_test.cpp
                  LIBRARIES devknowledge_mcp_server devknowledge::testing nlohmann_json::nlohmann_json)
