#pragma once

#include <cstdio>
#include <exception>
#include <string>

#include "devknowledge/detail/base/text.hpp"
#include "devknowledge/status.hpp"

// An exception from the user's code must not unwind a thread of ours, which serves other calls too.
namespace devknowledge::detail {

/// Runs `work`. If it throws, returns an INTERNAL error that starts with `who`.
template <class Work>
Status thrown_by([[maybe_unused]] const char* who, Work&& work) {
#if defined(__cpp_exceptions)
  try {
    work();
  } catch (const std::exception& error) {
    return {StatusCode::Internal,
            std::string(who) + " threw: " + as_sentence(excerpt(error.what()))};
  } catch (...) {
    return {StatusCode::Internal, std::string(who) + " threw an exception."};
  }
#else
  work();
#endif
  return {};
}

/// Runs `work`, whose failure no call could return. If it throws, says so on stderr.
template <class Work>
void contained(const char* who, Work&& work) {
  const Status thrown = thrown_by(who, work);
  if (!thrown.ok()) std::fprintf(stderr, "devknowledge: %s\n", thrown.message().c_str());
}

}  // namespace devknowledge::detail
