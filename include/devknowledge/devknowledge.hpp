#pragma once

// The client, and all that a call takes or returns. These stand apart, to keep this header quick
// to compile: retry.hpp (the retry loop for your own callable), pacer.hpp and store.hpp.

#include "devknowledge/classifier.hpp"
#include "devknowledge/client.hpp"
#include "devknowledge/field_mask.hpp"
#include "devknowledge/filter.hpp"
#include "devknowledge/json.hpp"
#include "devknowledge/mcp.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/retry_policy.hpp"
#include "devknowledge/version.hpp"
