# The transport of devknowledge::mirror.
target_sources(devknowledge_mirror PRIVATE pages.cpp platform/file_stamp.cpp transport.cpp)
set_source_files_properties(platform/file_stamp.cpp TARGET_DIRECTORY devknowledge_mirror
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(devknowledge_WITH_FTS5)
  target_sources(devknowledge_mirror PRIVATE index.cpp indexing.cpp matching.cpp)
  target_link_libraries(devknowledge_mirror PRIVATE SQLite::SQLite3)
else()
  target_sources(devknowledge_mirror PRIVATE index_absent.cpp)
endif()
