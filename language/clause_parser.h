// Parses what stands within a transition: patterns, expressions and actions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "language/property.h"
#include "language/tokens.h"

namespace runvow {

// Adds the events and free variables that it meets to the property. Throws Diagnostic.
class ClauseParser {
 public:
  ClauseParser(Tokens& tokens, Property& property) : tokens_(tokens), property_(property) {}

  // A transition that has no branches yet.
  Transition ParsePattern(bool in_regex);
  Expr ParseExpression();
  Action ParseAction();

  // Each fails if the name is taken.
  void DeclareQuantified(const Token& name, bool exists);
  uint32_t DeclareFree(const Token& name, FreeVariable::Type type);

 private:
  uint32_t InternEvent(const Token& name, size_t arity, Span pattern);
  Argument ParseArgument(bool in_regex);
  std::optional<Expr> ParseLiteral();
  Expr Resolve(const Token& name);
  void RequireUnused(const Token& name) const;

  Expr ParseLevel(int level);
  Expr ParseUnary();
  Expr ParsePrimary();
  Expr ParseCall(const Token& name);
  Expr ParseAny(Span start);
  Expr Make(Expr::Op op, std::vector<Expr> operands, Span start) const;
  void ParseMethod(Action& action, FreeVariable::Type type);

  Tokens& tokens_;
  Property& property_;
  std::vector<std::string> members_;  // The variables of the enclosing any() calls.
  size_t depth_ = 0;
};

}  // namespace runvow
