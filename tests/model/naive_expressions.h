// Guards and actions for the naive model. Numbers are small integers.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "language/property.h"

namespace runvow::model {

struct Failure {};

// One life of a value.
struct Object {
  std::string text;
  int life = 0;

  // As a free variable sees it: only a probe's objects differ from one life to the next.
  std::string AsData() const {
    return text.starts_with("0x") ? text + "#" + std::to_string(life) : text;
  }

  friend bool operator==(const Object&, const Object&) = default;
  friend bool operator<(const Object& a, const Object& b) {
    return a.text != b.text ? a.text < b.text : a.life < b.life;
  }
};

// A single value if `text` is set, and otherwise a set.
struct Entry {
  std::string text;
  std::set<std::string> set;

  friend bool operator==(const Entry&, const Entry&) = default;
};

struct Variable : Entry {
  std::vector<std::string> queue;
  std::map<std::string, Entry> map;

  friend bool operator==(const Variable&, const Variable&) = default;
};

// Throws Failure.
class Scope {
 public:
  Scope(const Property& property, const std::vector<Object>& binding,
        std::vector<Variable>& variables)
      : property_(property), binding_(binding), variables_(variables) {}

  bool Test(const Expr& expr);
  void Run(const Action& action);

 private:
  Variable Evaluate(const Expr& expr);
  std::string Text(const Expr& expr);
  int64_t Number(const Expr& expr);
  std::vector<std::string> Members(const Expr& expr);
  int64_t Arithmetic(const Expr& expr);
  bool Any(const Expr& expr);

  const Property& property_;
  const std::vector<Object>& binding_;
  std::vector<Variable>& variables_;
  std::map<uint32_t, std::string> members_;
};

}  // namespace runvow::model
