#pragma once

#include "devknowledge/detail/quota/quota_ledger.hpp"
#include "devknowledge/pacer.hpp"

namespace devknowledge {

Pacer::Pacer(const QuotaLimits& limits) : ledger_(std::make_shared<detail::QuotaLedger>(limits)) {}

}  // namespace devknowledge
