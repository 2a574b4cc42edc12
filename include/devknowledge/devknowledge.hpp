#pragma once

// The whole core, but for the helpers in settings.hpp and utf8.hpp. Each add-on, such as grpc.hpp
// or markdown.hpp, has a header of its own.

#include "devknowledge/classifier.hpp"
#include "devknowledge/client.hpp"
#include "devknowledge/field_mask.hpp"
#include "devknowledge/filter.hpp"
#include "devknowledge/json.hpp"
#include "devknowledge/mcp.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/pacer.hpp"
#include "devknowledge/retry.hpp"
#include "devknowledge/store.hpp"
#include "devknowledge/version.hpp"
