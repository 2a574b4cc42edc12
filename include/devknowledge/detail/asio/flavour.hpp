#pragma once

// Boost's Asio if the program has included it first, or has no other. The macros last until the end
// of devknowledge/asio.hpp, which alone may include this folder.
#if defined(BOOST_ASIO_DECL) || !__has_include(<asio/post.hpp>)
#include <boost/asio.hpp>
#define DEVKNOWLEDGE_ASIO ::boost::asio
#define DEVKNOWLEDGE_ASIO_FLAVOUR boost_asio
#define DEVKNOWLEDGE_ASIO_VERSION BOOST_ASIO_VERSION
#else
#include <asio.hpp>
#define DEVKNOWLEDGE_ASIO ::asio
#define DEVKNOWLEDGE_ASIO_FLAVOUR standalone_asio
#define DEVKNOWLEDGE_ASIO_VERSION ASIO_VERSION
#endif

// Each flavour has its own names, so that one program may use both.
namespace devknowledge::detail::DEVKNOWLEDGE_ASIO_FLAVOUR {

namespace net = DEVKNOWLEDGE_ASIO;

}  // namespace devknowledge::detail::DEVKNOWLEDGE_ASIO_FLAVOUR
