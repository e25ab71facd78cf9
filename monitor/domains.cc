#include "monitor/domains.h"

#include <algorithm>

namespace runvow {

Domains::Domains(const Plan& plan, SliceStore& store, Interpreter& interpreter)
    : plan_(plan), store_(store), interpreter_(interpreter), domains_(plan.root()) {
  for (const Quantifier& quantifier : plan.property.quantifiers) {
    VarMask& reads = reads_.emplace_back();
    if (!quantifier.where) continue;
    ForEachExpr(*quantifier.where, [&](const Expr& expr) {
      if (expr.op == Expr::Op::kQuantified) reads |= 1U << expr.slot;
    });
    mentioned_ |= reads;
    restricted_ = true;
  }
}

bool Domains::Enter(uint32_t variable, ObjectId object) {
  uint8_t& domains = store_.object(object).domains;
  if ((domains >> variable & 1) != 0) return false;
  domains |= 1U << variable;
  domains_[variable].insert(object);
  store_.Hold(object);
  return true;
}

void Domains::Leave(ObjectId object, VarMask variables) {
  uint8_t& domains = store_.object(object).domains;
  ForEachBit(std::exchange(domains, domains & ~variables) & variables, [&](uint32_t variable) {
    domains_[variable].erase(object);
    store_.LetGo(object);
  });
}

void Domains::Load(const Key& key) {
  interpreter_.lives = key.objects;
  ForEachBit(key.bound, [&](uint32_t variable) {
    interpreter_.quantified[variable] = store_.object(key.objects[variable]).value;
  });
}

Truth Domains::Where(uint32_t quantifier, const Key& key) {
  const std::optional<Expr>& where = plan_.property.quantifiers[quantifier].where;
  if (!where) return Truth::kTrue;
  Load(key);
  try {
    return interpreter_.Test(*where) ? Truth::kTrue : Truth::kFalse;
  } catch (const EvaluationError& error) {
    error_ = interpreter_.Explain(error);
    return Truth::kUnknown;
  }
}

Truth Domains::AllWheres(const Key& key) {
  Truth all = Truth::kTrue;
  for (uint32_t quantifier = 0; quantifier < reads_.size() && all != Truth::kFalse; ++quantifier) {
    if (Within(reads_[quantifier], key.bound)) all = std::min(all, Where(quantifier, key));
  }
  return all;
}

}  // namespace runvow
