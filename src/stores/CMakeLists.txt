if(devknowledge_BUILD_SQLITE)
  devknowledge_library(sqlite sqlite_store.cpp)
  target_link_libraries(devknowledge_sqlite PRIVATE SQLite::SQLite3)
endif()

if(devknowledge_BUILD_REDIS)
  devknowledge_library(redis redis_store.cpp)
  target_link_libraries(devknowledge_redis PRIVATE hiredis::hiredis CURL::libcurl)
endif()
