// Rules that are written as a regular expression over events.
#pragma once

#include "language/clause_parser.h"
#include "language/property.h"
#include "language/tokens.h"

namespace runvow {

enum class RegexRule : uint8_t {
  kMatch,  // Every slice, as a whole, matches.
  kNever,  // No stretch of any slice matches.
};

// Parses one expression, and adds the states of its minimal automaton to the property.
// Throws Diagnostic.
void ParseRegex(RegexRule rule, Tokens& tokens, ClauseParser& clauses, Property& property);

}  // namespace runvow
