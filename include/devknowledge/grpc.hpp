#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include "devknowledge/status.hpp"
#include "devknowledge/transport.hpp"

namespace grpc {
class Status;
}

// Link devknowledge::grpc for these.
namespace devknowledge {

/// gRPC on grpc++, with TLS unless the endpoint is http:// on loopback. The first call starts one
/// thread for the client, beside gRPC's own. An unreadable CA file, or a proxy that is not http://,
/// fails every call.
TransportFactory grpc_transport();

/// The Status for a reply of your own stub, with the details of `grpc-status-details-bin`, fit for
/// classify() and the retry loop. Some of gRPC's own errors change their code, as it would
/// mislead: a reply over the size limit is OUT_OF_RANGE, a failed TLS handshake or a proxy's
/// refusal is FAILED_PRECONDITION, and a reset stream is UNAVAILABLE.
Status to_status(const ::grpc::Status& status);

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
