// The values over which quantifiers range, and the Where clauses that restrict them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/btree_set.h"
#include "monitor/interpreter.h"
#include "monitor/slice_store.h"

namespace runvow {

// Ordered so that "and" is the least of two, and "or" the greatest.
enum class Truth : uint8_t { kFalse, kUnknown, kTrue };

// Only the domains of a plan's loose variables are kept.
class Domains {
 public:
  Domains(const Plan& plan, SliceStore& store, Interpreter& interpreter);

  const absl::btree_set<ObjectId>& of(uint32_t variable) const { return domains_[variable]; }

  // Returns whether the object is new to the domain.
  bool Enter(uint32_t variable, ObjectId object);
  void Leave(ObjectId object, VarMask variables);

  // Puts the key's objects in the interpreter's registers.
  void Load(const Key& key);

  // The Where of one quantifier, whose variables the key must bind.
  Truth Where(uint32_t quantifier, const Key& key);
  // Every Where whose variables the key binds.
  Truth Allows(const Key& key) { return restricted_ ? AllWheres(key) : Truth::kTrue; }
  // Why the last unknown one was unknown.
  const std::string& error() const { return error_; }

  bool is_restricted() const { return restricted_; }
  // The variables that some Where reads.
  VarMask mentioned() const { return mentioned_; }

 private:
  Truth AllWheres(const Key& key);

  const Plan& plan_;
  SliceStore& store_;
  Interpreter& interpreter_;
  std::vector<absl::btree_set<ObjectId>> domains_;
  std::vector<VarMask> reads_;  // By quantifier.
  VarMask mentioned_ = 0;
  bool restricted_ = false;
  std::string error_;
};

}  // namespace runvow
