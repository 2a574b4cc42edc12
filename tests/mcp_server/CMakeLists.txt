devknowledge_test(mcp_server SOURCES advice_test.cpp arguments_test.cpp replies_test.cpp server_test.cpp
                  LIBRARIES devknowledge_mcp_server devknowledge::testing nlohmann_json::nlohmann_json)
