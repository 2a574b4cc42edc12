#pragma once

#include <memory>
#include <utility>

#include "devknowledge/detail/asio/flavour.hpp"
#include "devknowledge/detail/base/contained.hpp"
#include "devknowledge/result.hpp"

namespace devknowledge::detail::DEVKNOWLEDGE_ASIO_FLAVOUR {

/// A handler, and the work that it keeps its executors for. It lives in the handler's own memory.
template <class Handler>
class Operation {
 public:
  struct Free {
    void operator()(Operation* operation) const {
      const Operation last = std::move(*operation);  // The handler may own the memory.
      std::destroy_at(operation);
      Memory(last.allocator_).deallocate(operation, 1);
    }
  };
  using Owner = std::unique_ptr<Operation, Free>;

  static Owner make(Handler handler, const net::any_io_executor& io) {
    Operation operation(std::move(handler), io);
    return Owner(std::construct_at(Memory(operation.allocator_).allocate(1), std::move(operation)));
  }

  net::any_io_executor io_executor() const { return io_work_.get_executor(); }

  /// Frees the memory, and then calls the handler on its own executor.
  template <class T>
  static void complete(Owner owner, Result<T> result) {
    Operation last = std::move(*owner);
    owner.reset();
    net::dispatch(
        last.handler_work_.get_executor(),
        Upcall<T>{std::move(last.handler_), std::move(result), last.allocator_, last.has_io_});
  }

 private:
  using Allocator = net::associated_allocator_t<Handler>;
  using Memory = typename std::allocator_traits<Allocator>::template rebind_alloc<Operation>;

  template <class T>
  struct Upcall {
    using allocator_type = Allocator;
    Allocator get_allocator() const noexcept { return allocator; }

    void operator()() {
      net::get_associated_cancellation_slot(handler).clear();
      const auto call = [this] { std::move(handler)(std::move(result)); };
      // On the user's context, an exception is for the caller of run().
      if (has_io) return call();
      contained("A handler", call);
    }

    Handler handler;
    Result<T> result;
    Allocator allocator;
    bool has_io;
  };

  Operation(Handler handler, const net::any_io_executor& io)
      : handler_(std::move(handler)),
        has_io_(static_cast<bool>(io)),
        io_work_(has_io_ ? io : net::any_io_executor(net::system_executor())) {}

  Handler handler_;
  bool has_io_;
  Allocator allocator_ = net::get_associated_allocator(handler_);
  net::executor_work_guard<net::any_io_executor> io_work_;
  net::executor_work_guard<net::associated_executor_t<Handler, net::any_io_executor>> handler_work_{
      net::get_associated_executor(handler_, io_executor())};
};

}  // namespace devknowledge::detail::DEVKNOWLEDGE_ASIO_FLAVOUR
