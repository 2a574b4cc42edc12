// Restores what begin_header.hpp set aside.

#pragma pop_macro("None")
#pragma pop_macro("Status")
#pragma pop_macro("timeout")
#pragma pop_macro("forever")
