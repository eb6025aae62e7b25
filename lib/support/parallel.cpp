#include "support/parallel.h"

#include <llvm/Support/Parallel.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/thread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace defsmith {
namespace {

// Clang's parser and the demangler recurse, and Windows gives a thread only 1 MiB by default.
constexpr std::optional<unsigned> stackBytes = 16U << 20;

// Each also reserves 64 MiB for its heap under glibc, and all must fit in 2 GB of address space.
constexpr size_t mostThreads = 16;

// Redraws one line of the terminal from its own thread, so that a single long step shows too.
class Progress {
public:
  Progress(StringRef activity, size_t total) : activity(activity), total(total) {
    if (total > 0 && llvm::sys::Process::StandardErrIsDisplayed())
      painter = llvm::thread([this] { paintUntilFinished(); });
  }

  ~Progress() {
    if (!painter.joinable())
      return;
    {
      std::lock_guard lock(mutex);
      finished = true;
    }
    wake.notify_one();
    painter.join();
  }

  void advance() { done.fetch_add(1, std::memory_order_relaxed); }

private:
  void paintUntilFinished() {
    using namespace std::chrono_literals;
    std::unique_lock lock(mutex);
    std::string line;
    while (!wake.wait_for(lock, line.empty() ? 1000ms : 100ms, [this] { return finished; })) {
      line = fmt::format("{}: {} of {}", activity, done.load(), total);
      llvm::errs() << '\r' << line;
    }
    if (!line.empty())
      llvm::errs() << '\r' << std::string(line.size(), ' ') << '\r';
  }

  StringRef activity;
  size_t total;
  std::atomic<size_t> done = 0;
  std::mutex mutex;
  std::condition_variable wake;
  bool finished = false;
  llvm::thread painter;
};

} // namespace

void setThreadCount(unsigned count) {
  llvm::parallel::strategy = llvm::hardware_concurrency(count);
}

void runInParallel(size_t count, StringRef activity, llvm::function_ref<void(size_t)> step) {
  Progress progress(activity, count);
  std::atomic<size_t> next = 0;
  // One index at a time: a few inputs often hold most of the work.
  auto work = [&] {
    for (size_t index = next++; index < count; index = next++) {
      step(index);
      progress.advance();
    }
  };
  size_t threads = std::min(count, mostThreads);
  if (threads > 1)
    threads = std::min<size_t>(threads, llvm::parallel::strategy.compute_thread_count());
  std::vector<llvm::thread> helpers;
  while (helpers.size() + 1 < threads)
    helpers.emplace_back(stackBytes, work);
  work();
  for (llvm::thread &helper : helpers)
    helper.join();
}

Error forEachInParallel(size_t count, StringRef activity, llvm::function_ref<Error(size_t)> step) {
  std::mutex mutex;
  std::atomic<size_t> firstFailed = count;
  std::string message;
  runInParallel(count, activity, [&](size_t index) {
    if (index > firstFailed)
      return;
    if (Error error = step(index)) {
      std::string text = llvm::toString(std::move(error));
      std::lock_guard lock(mutex);
      if (index < firstFailed) {
        firstFailed = index;
        message = std::move(text);
      }
    }
  });
  return firstFailed == count ? Error::success() : makeError(message);
}

} // namespace defsmith
