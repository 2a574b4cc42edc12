// The first include of every public header, and end_header.hpp is the last. Between the two, the
// macros that other libraries give to names of ours are set aside. Neither has an include guard.

#include "devknowledge/detail/base/require_cpp20.hpp"

// X11
#pragma push_macro("None")
#undef None
#pragma push_macro("Status")
#undef Status

// curses
#pragma push_macro("timeout")
#undef timeout

// Qt
#pragma push_macro("forever")
#undef forever
