#pragma once

// Defines the whole core. Include it in exactly one file of a program, with nothing else, and link
// libcurl (and ws2_32 on Windows):
//
//     g++ -std=c++20 -Iinclude devknowledge.cpp main.cpp -lcurl -pthread
//
// Two macros matter, and only in that file:
//
//     DEVKNOWLEDGE_WITH_SIMDJSON  parses faster; link simdjson
//     DEVKNOWLEDGE_WITH_OPENSSL   reads service account keys; link libcrypto

#if defined(_WIN32) && !defined(NOMINMAX)
#define NOMINMAX
#endif

#include "devknowledge/detail/base/require_cpp20.hpp"

#include "devknowledge/detail/auth/credentials.ipp"
#include "devknowledge/detail/engine/client.ipp"
#include "devknowledge/detail/engine/combined_observer.ipp"
#include "devknowledge/detail/engine/logger.ipp"
#include "devknowledge/detail/http/curl_network.ipp"
#include "devknowledge/detail/http/url.ipp"
#include "devknowledge/detail/json/json.ipp"
#include "devknowledge/detail/json/nlohmann.ipp"
#include "devknowledge/detail/mcp/transport.ipp"
#include "devknowledge/detail/platform/threads.ipp"
#include "devknowledge/detail/quota/pacer.ipp"
#include "devknowledge/detail/request/status_from_http.ipp"
#include "devknowledge/detail/rest/transport.ipp"

#ifdef _WIN32
#include "devknowledge/detail/platform/windows.ipp"
#else
#include "devknowledge/detail/platform/posix.ipp"
#endif

#ifdef DEVKNOWLEDGE_WITH_SIMDJSON
#include "devknowledge/detail/json/simdjson.ipp"
#endif

#ifdef DEVKNOWLEDGE_WITH_OPENSSL
#include "devknowledge/detail/platform/crypto_openssl.ipp"
#else
#include "devknowledge/detail/platform/crypto_absent.ipp"
#endif
