devknowledge_test(stores
  SOURCES client_test.cpp contract_test.cpp redis_test.cpp sqlite_test.cpp
  LIBRARIES devknowledge::redis devknowledge::sqlite devknowledge::testing CURL::libcurl SQLite::SQLite3)
target_include_directories(stores_test PRIVATE ${PROJECT_SOURCE_DIR}/src)

# Without a server the Redis tests skip. CI fails on any test that skips.
find_program(DEVKNOWLEDGE_REDIS_SERVER NAMES redis-server valkey-server)
find_program(DEVKNOWLEDGE_REDIS_CLI NAMES redis-cli valkey-cli)
if(DEVKNOWLEDGE_REDIS_SERVER AND DEVKNOWLEDGE_REDIS_CLI)
  set(server ${DEVKNOWLEDGE_REDIS_SERVER})
endif()
target_compile_definitions(stores_test PRIVATE
  REDIS_SERVER="${server}" REDIS_CLI="${DEVKNOWLEDGE_REDIS_CLI}"
  SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")

if(TARGET OpenSSL::SSL)
  target_link_libraries(stores_test PRIVATE OpenSSL::SSL)
  target_compile_definitions(stores_test PRIVATE HAVE_MOCK_TLS)
endif()
