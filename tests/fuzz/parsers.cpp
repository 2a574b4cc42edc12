// The compiled parts of the core that the parsers need, and no more.

#include "devknowledge/detail/http/url.ipp"
#include "devknowledge/detail/json/json.ipp"
#include "devknowledge/detail/json/nlohmann.ipp"
#include "devknowledge/detail/request/status_from_http.ipp"

#ifdef DEVKNOWLEDGE_WITH_SIMDJSON
#include "devknowledge/detail/json/simdjson.ipp"
#endif
