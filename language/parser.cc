#include "language/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "language/clause_parser.h"
#include "language/regex.h"
#include "language/tokens.h"

namespace runvow {
namespace {

class PropertyParser {
 public:
  explicit PropertyParser(Tokens& tokens) : tokens_(tokens), clauses_(tokens, property_) {
    property_.states = {{.name = "Failure"}, {.name = "Success", .accepts = true}};
  }

  Property Parse() && {
    tokens_.Expect("qea", "a property starts with qea(Name) {");
    tokens_.Expect("(");
    const Token& name = tokens_.Expect(Token::Kind::kName, "the property's name");
    property_.name = name.text;
    property_.span = name.span;
    tokens_.Expect(")");
    tokens_.Expect("{");
    while (ParseHeading()) {
    }
    if (tokens_.At("Match") || tokens_.At("Never")) {
      const RegexRule rule = tokens_.Take().text == "Match" ? RegexRule::kMatch : RegexRule::kNever;
      tokens_.Expect("(");
      ParseRegex(rule, tokens_, clauses_, property_);
      tokens_.Expect(")");
    } else {
      do {
        ParseState();
      } while (!tokens_.At("}"));
      ResolveTargets();
    }
    tokens_.Expect("}");
    MarkCreations();
    return std::move(property_);
  }

 private:
  // "(" NAME,… ")"
  std::vector<Token> ParseNames(std::string_view what) {
    std::vector<Token> names;
    tokens_.Expect("(");
    do {
      names.push_back(tokens_.Expect(Token::Kind::kName, what));
    } while (tokens_.Accept(","));
    tokens_.Expect(")");
    return names;
  }

  // "(" WORD ")"
  std::string ParseChoice(std::initializer_list<std::string_view> words, std::string_view what) {
    tokens_.Expect("(");
    if (std::ranges::none_of(words, [&](std::string_view word) { return tokens_.At(word); })) {
      tokens_.Fail(what);
    }
    std::string word = tokens_.Take().text;
    tokens_.Expect(")");
    return word;
  }

  bool ParseHeading() {
    if (tokens_.Accept("Negated")) {
      property_.negated = true;
    } else if (tokens_.At("Forall") || tokens_.At("Exists")) {
      ParseQuantifier();
    } else if (tokens_.Accept("Set")) {
      ParseCollections(FreeVariable::Type::kSet);
    } else if (tokens_.Accept("Queue")) {
      ParseCollections(FreeVariable::Type::kQueue);
    } else if (tokens_.Accept("Map")) {
      ParseCollections(FreeVariable::Type::kMap);
    } else if (tokens_.Accept("Creation")) {
      std::ranges::copy(ParseNames("an event"), std::back_inserter(creations_));
    } else if (tokens_.Accept("Message")) {
      tokens_.Expect("(");
      property_.message = tokens_.Expect(Token::Kind::kString, "a string").text;
      tokens_.Expect(")");
    } else if (tokens_.Accept("Severity")) {
      property_.severity =
          ParseChoice({"error", "warning", "note"}, "'error', 'warning' or 'note'");
    } else if (tokens_.Accept("Waive")) {
      ParseChoice({"exit"}, "'exit'");
      property_.waives_exit = true;
    } else {
      return false;
    }
    return true;
  }

  void ParseQuantifier() {
    const bool exists = tokens_.Take().text == "Exists";
    for (const Token& name : ParseNames("a variable")) clauses_.DeclareQuantified(name, exists);
    if (!tokens_.Accept("Where")) return;
    tokens_.Expect("(");
    const Expr& where = property_.quantifiers.back().where.emplace(clauses_.ParseExpression());
    tokens_.Expect(")");
    ForEachExpr(where, [&](const Expr& expr) {
      if (expr.op != Expr::Op::kFree && expr.op != Expr::Op::kCollection) return;
      throw Diagnostic{expr.span,
                       fmt::format("'{}' is not quantified before this Where",
                                   property_.variables[expr.slot].name),
                       ""};
    });
  }

  void ParseCollections(FreeVariable::Type type) {
    for (const Token& name : ParseNames("a variable")) clauses_.DeclareFree(name, type);
  }

  void ParseState() {
    State state{.accepts = tokens_.Accept("accept")};
    if (!tokens_.At("skip") && !tokens_.At("next")) {
      static const std::vector<std::string> kWords = {
          "accept", "skip", "next",    "Forall",   "Exists",   "Where", "Negated", "Set",
          "Queue",  "Map",  "Message", "Severity", "Creation", "Waive", "Match",   "Never"};
      const std::string& word = tokens_.Peek().text;
      const bool misplaced = std::ranges::find(kWords, word) != kWords.end();
      constexpr std::string_view kShape =
          "headings come first, then states: [accept] skip(Name) { ... } or [accept] next(Name) { "
          "... }";
      tokens_.Fail("a state", misplaced ? std::string(kShape) : DidYouMean(word, kWords, kShape));
    }
    state.skips = tokens_.Take().text == "skip";
    tokens_.Expect("(");
    const Token& name = tokens_.Expect(Token::Kind::kName, "the state's name");
    tokens_.Expect(")");
    state.name = name.text;
    state.span = name.span;
    if (std::ranges::find(property_.states, name.text, &State::name) != property_.states.end()) {
      const bool built_in = name.text == "Success" || name.text == "Failure";
      throw Diagnostic{
          name.span,
          fmt::format("the state '{}' is {}", name.text, built_in ? "built in" : "declared twice"),
          ""};
    }
    if (property_.states.size() == kMaxStates) {
      throw Diagnostic{name.span,
                       fmt::format("a property has at most {} states", kMaxStates - kInitial), ""};
    }
    if (tokens_.Accept("{")) {
      while (!tokens_.Accept("}")) state.transitions.push_back(ParseTransition());
    }
    property_.states.push_back(std::move(state));
  }

  Transition ParseTransition() {
    if (tokens_.Peek().kind != Token::Kind::kName) tokens_.Fail("an event or '}'");
    if (tokens_.At("accept") && (tokens_.At("skip", 1) || tokens_.At("next", 1))) {
      tokens_.Fail("an event or '}'", "the state before this one is not closed");
    }
    Transition transition = clauses_.ParsePattern(/*in_regex=*/false);
    do {
      transition.branches.push_back(ParseBranch());
    } while (tokens_.Accept("else"));
    return transition;
  }

  Branch ParseBranch() {
    Branch branch;
    if (tokens_.Accept("if")) {
      tokens_.Expect("[", "a guard stands in square brackets: if [ a < b ]");
      branch.guard = clauses_.ParseExpression();
      tokens_.Expect("]");
    }
    ParseActions(branch);
    tokens_.Expect("->", "a transition reads: event(x) -> State");
    // For now the target indexes `targets_`, since the state may be declared further on.
    branch.target = targets_.size();
    targets_.push_back(tokens_.Expect(Token::Kind::kName, "a state"));
    ParseActions(branch);
    return branch;
  }

  void ParseActions(Branch& branch) {
    if (!tokens_.Accept("do")) return;
    tokens_.Expect("[", "actions stand in square brackets: do [ n = n + 1 ]");
    while (!tokens_.Accept("]")) {
      branch.actions.push_back(clauses_.ParseAction());
      if (!tokens_.At("]")) tokens_.Expect(";", "put ';' between actions, and ']' after the last");
    }
  }

  void ResolveTargets() {
    std::vector<std::string> names;
    names.reserve(property_.states.size());
    for (const State& state : property_.states) names.push_back(state.name);
    for (State& state : property_.states) {
      for (Transition& transition : state.transitions) {
        for (Branch& branch : transition.branches) {
          branch.target = IndexOf(targets_[branch.target], names, "state");
        }
      }
    }
  }

  void MarkCreations() {
    std::vector<std::string> names;
    names.reserve(property_.events.size());
    for (const Event& event : property_.events) names.push_back(event.name.name);
    for (const Token& name : creations_) {
      property_.events[IndexOf(name, names, "event")].creates = true;
    }
  }

  static uint32_t IndexOf(const Token& name, const std::vector<std::string>& names,
                          std::string_view what) {
    const auto found = std::ranges::find(names, name.text);
    if (found != names.end()) return found - names.begin();
    throw Diagnostic{name.span, fmt::format("this property has no {} '{}'", what, name.text),
                     DidYouMean(name.text, names)};
  }

  Tokens& tokens_;
  Property property_;
  ClauseParser clauses_;
  std::vector<Token> targets_;
  std::vector<Token> creations_;
};

}  // namespace

std::vector<Property> ParseProperties(std::string_view text) {
  Tokens tokens(text);
  std::vector<Property> properties;
  do {
    properties.push_back(PropertyParser(tokens).Parse());
  } while (tokens.Peek().kind != Token::Kind::kEnd);
  return properties;
}

}  // namespace runvow
