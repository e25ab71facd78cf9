// Continuations as the tags of a gRPC completion queue.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "events/hand_over.h"

namespace runvow {

using Continuation = std::function<void(bool ok)>;

// A tag that keeps `owner` alive until its operation is over, and then calls `next` on it.
template <typename Owner>
void* Then(std::shared_ptr<Owner> owner, void (Owner::*next)(bool)) {
  return HandOver(new Continuation(
      [owner = std::move(owner), next](bool ok) { std::invoke(next, *owner, ok); }));
}

inline void Continue(void* tag, bool ok) {
  const std::unique_ptr<Continuation> continuation(TakeOver(static_cast<Continuation*>(tag)));
  (*continuation)(ok);
}

}  // namespace runvow
