add_library(devknowledge_mirror STATIC
  catalog.cpp
  files.cpp
  journal.cpp
  known_names.cpp
  links.cpp
  mirror.cpp
  out_dir.cpp
  page_file.cpp
  paths.cpp
  platform/file_lock.cpp
  platform/symbolic_links.cpp)
set_source_files_properties(platform/file_lock.cpp platform/symbolic_links.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
devknowledge_configure(devknowledge_mirror)
target_include_directories(devknowledge_mirror PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(devknowledge_mirror PUBLIC devknowledge PRIVATE devknowledge::markdown CURL::libcurl)
