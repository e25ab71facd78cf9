// Several tellers post payments to their journals. The program runs to its end and looks fine, but
// it has two faults:
//   - a refund closes the journal, and the teller goes on writing to it;
//   - one amount comes in cents where all the others are in whole units.
//
// Usage: ledger BRANCH
#include <cstdio>
#include <cstdlib>
#include <random>
#include <runvow.hpp>
#include <thread>
#include <vector>

namespace {

constexpr int kTellers = 4;
constexpr int kDays = 50;
constexpr int kPaymentsPerDay = 500;

// Keeps a sum, and drops what it is given while closed.
class Journal {
 public:
  Journal() {
    open_ = true;
    RUNVOW_EVENT("open", this);
  }
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() {
    if (open_) Close();
    RUNVOW_GONE(this);
  }

  void Post(long amount) {
    RUNVOW_EVENT("write", this);
    RUNVOW_SAMPLE(amount);
    if (open_) sum_ += amount;
  }

  void Close() {
    RUNVOW_EVENT("close", this);
    open_ = false;
  }

  long sum() const { return sum_; }

 private:
  bool open_ = false;
  long sum_ = 0;
};

long WorkOneDay(int branch, int teller, int day) {
  std::minstd_rand random(branch * 1000 + teller * 100 + day + 1);
  Journal journal;
  for (int payment = 0; payment < kPaymentsPerDay; ++payment) {
    const bool unusual = teller == 0 && day == kDays - 1 && payment == 400;
    long amount = static_cast<long>(random() % 256);
    if (unusual && branch == 2) journal.Close();
    if (unusual && branch == 3) amount = (amount + 256) * 100;
    journal.Post(amount);
  }
  return journal.sum();
}

}  // namespace

int main(int argc, char** argv) {
  const int branch = argc > 1 ? std::atoi(argv[1]) : 1;
  std::vector<long> sums(kTellers);
  {
    std::vector<std::jthread> tellers;
    tellers.reserve(kTellers);
    for (int teller = 0; teller < kTellers; ++teller) {
      tellers.emplace_back([&, teller] {
        for (int day = 0; day < kDays; ++day) sums[teller] += WorkOneDay(branch, teller, day);
      });
    }
  }
  long total = 0;
  for (const long sum : sums) total += sum;
  std::printf("branch %d posted %ld\n", branch, total);
}
