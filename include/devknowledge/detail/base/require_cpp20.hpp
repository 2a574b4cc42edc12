#pragma once

// After an #error, a compiler goes on to a hundred more. It stops at a file that it cannot find.
#if (defined(_MSVC_LANG) ? _MSVC_LANG : __cplusplus) < 202002L
#include "devknowledge needs C++20: compile with -std=c++20 or later"
#else

#include <version>

// An older libc++ may have a <stop_token> that declares nothing, so __has_include cannot tell.
#if defined(_LIBCPP_VERSION) && !defined(__cpp_lib_jthread)
#include "devknowledge needs std::stop_token: use libc++ 20 (Xcode 26), or libc++ 18 or 19 with -fexperimental-library"
#endif

#endif
