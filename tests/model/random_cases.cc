#include "tests/model/random_cases.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace runvow::model {
namespace {

using Words = std::vector<std::string>;

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  Case Generate() {
    variables_ = {"x", "y", "z"};
    variables_.resize(Pick<size_t>({0, 1, 1, 1, 2, 2, 2, 3, 3}));
    data_ = Pick<int>({0, 0, 1, 1, 2});
    tidy_ = Chance(2);
    states_ = 1 + Below(4);
    for (const char* name : {"a", "b", "c", "d"}) events_.push_back({name, Arguments(Below(4))});
    Case result{.late = Chance(8)};
    result.spec = fmt::format("qea(P) {{\n  {}\n", Headings(result.late));
    for (size_t state = 0; state < states_; ++state) result.spec += RandomState(state);
    result.spec += "}\n";
    result.trace = Trace();
    return result;
  }

 private:
  size_t Below(size_t bound) { return random_() % bound; }
  bool Chance(size_t one_in) { return Below(one_in) == 0; }
  template <typename T = std::string>
  T Pick(const std::vector<T>& options) {
    return options[Below(options.size())];
  }

  Words Arguments(size_t arity) {
    Words arguments;
    // The shapes that people write: an event binds a variable once, and most bind some.
    if (tidy_) {
      for (const std::string& variable : variables_) {
        if (variables_.size() == 1 || !Chance(3)) arguments.push_back(variable);
      }
      if (data_ > 0 && Chance(2)) arguments.emplace_back("n");
      return arguments;
    }
    while (arguments.size() < arity) {
      const bool quantified = !variables_.empty() && !Chance(4);
      arguments.push_back(quantified  ? Pick(variables_)
                          : data_ > 0 ? Pick({"n", "n", "m", "_", "1"})
                                      : Pick({"_", "1", "\"a long text\""}));
    }
    return arguments;
  }

  std::string Headings(bool late) {
    const bool universal = late || !Chance(4);
    std::string text = !universal && Chance(3) ? "Negated " : "";
    for (size_t i = 0; i < variables_.size(); ++i) {
      text += fmt::format("{}({}) ", universal || Chance(2) ? "Forall" : "Exists", variables_[i]);
      if (i > 0 && Chance(5)) {
        text += fmt::format("Where({} {} {}) ", variables_[Below(i)], Pick({"!=", "!=", "="}),
                            variables_[i]);
      }
      if (i == 0 && Chance(12)) text += "Where(x != \"1\") ";
    }
    if (data_ == 2) text += "Set(s) Queue(q) Map(t) ";
    return late ? text + "Creation(a)" : text;
  }

  std::string Guard() {
    if (!variables_.empty() && Chance(6)) {
      return fmt::format("defined(m) and m != {}", Pick(variables_));
    }
    if (data_ == 2 && !Chance(3)) {
      return Pick({"defined(n) and n in s", "size(q) > 1",
                   "size(q) > 0 and defined(n) and front(q) = n", "(n, 1) in s",
                   "any(e in s, e > 1)", "defined(n) and t[n] = \"1\"", "size(t[1]) = 0",
                   "size(common(s, q)) > 0", "n in t"});
    }
    return Pick({"defined(n) and n = \"1\"", "defined(m) and defined(n) and n = m", "defined(m)",
                 "not defined(n)", "n > 1", "n >= m", "n != m", "2 > m", "defined(m) and n > m",
                 "defined(n) and (n % 2 = 0 or abs(-n) >= 3)", "6 / (n - 1) < 4"});
  }

  std::string Action() {
    if (!variables_.empty() && Chance(8)) return "m = " + Pick(variables_);
    if (data_ == 2 && !Chance(4)) {
      return Pick({"s.add(n)", "s.add(2)", "s.remove(2)", "s.add((n, 1))", "q.push(1)", "q.push(n)",
                   "q.pop()", "t[n] = 1", "t[1].add(n)", "t[1].remove(2)", "t.remove(1)",
                   "t[2] = s", "s = union(s, q)"});
    }
    return Pick({"m = n", "m = 1", "m := 2; n := m * 2", "m = m + 1", "n = 1", "n = m; m = 3"});
  }

  std::string RandomBranch() {
    std::string text = data_ > 0 && Chance(3) ? fmt::format(" if [ {} ]", Guard()) : "";
    text += " -> " + (Chance(5) ? Pick({"Failure", "Failure", "Success"})
                                : fmt::format("S{}", Below(states_)));
    return data_ > 0 && Chance(3) ? fmt::format("{} do [ {} ]", text, Action()) : text;
  }

  std::string RandomState(size_t state) {
    const bool plain_start = state == 0 && tidy_ && !Chance(5);
    std::string text = fmt::format("  {}{}(S{}) {{", plain_start || !Chance(3) ? "accept " : "",
                                   plain_start || !Chance(3) ? "skip" : "next", state);
    for (size_t count = Below(3) + (state == 0 ? 1 : Below(2)); count > 0; --count) {
      const bool first = state == 0 && count == 1;
      Event event = first ? events_[0] : Pick(events_);
      if (Chance(tidy_ ? 8 : 2)) {
        event.values = tidy_ ? Words(event.values.rbegin(), event.values.rend())
                             : Arguments(event.values.size());
      }
      text +=
          fmt::format("\n    {}({}){}", event.name, fmt::join(event.values, ", "), RandomBranch());
      if (data_ > 0 && Chance(5)) text += " else" + RandomBranch();
    }
    return text + " }\n";
  }

  std::vector<Event> Trace() {
    const auto values = Pick<Words>({{"1", "2", "3"},
                                     {"1", "2", "3"},
                                     {"1", "2"},
                                     {"1", "a long text", "another long text"},
                                     {"0x10", "0x20", "1"}});
    const bool collects = !Chance(3);
    std::vector<Event> trace(1 + Below(variables_.size() == 3 ? 14 : 24));
    for (Event& event : trace) {
      event = collects && Chance(5) ? Event{"garbage", {""}} : Pick(events_);
      std::ranges::generate(event.values, [&] { return Pick(values); });
    }
    return trace;
  }

  std::mt19937_64 random_;
  Words variables_;
  int data_ = 0;  // None, scalars, or collections too.
  bool tidy_ = false;
  size_t states_ = 0;
  std::vector<Event> events_;  // With their usual arguments.
};

}  // namespace

Case RandomCase(uint64_t seed) { return Generator(seed).Generate(); }

}  // namespace runvow::model
