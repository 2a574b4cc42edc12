# Objects, so that neither an installed emulator nor a mirror needs a further library.
add_library(devknowledge_corpus OBJECT catalog.cpp folder.cpp methods.cpp page_text.cpp paths.cpp)
devknowledge_configure(devknowledge_corpus)
set_target_properties(devknowledge_corpus PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(devknowledge_corpus PRIVATE devknowledge)
