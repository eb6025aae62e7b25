#include "support/parallel.h"

#include <llvm/Support/Parallel.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/thread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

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

// Threads that outlive one parallel step. Most steps take a millisecond or two, and a thread that
// is new or asleep often waits longer than that for a core.
class Helpers {
public:
  /// Runs `work` on this thread and on up to `count` others. A step within a step gets no help.
  void share(llvm::function_ref<void()> work, size_t count) {
    std::unique_lock lock(mutex);
    if (job) {
      lock.unlock();
      return work();
    }
    for (; started < count; ++started)
      llvm::thread(stackBytes, [this] { serve(); }).detach();
    job = work;
    wanted = count;
    lock.unlock();
    changed.notify_all();
    work();
    lock.lock();
    wanted = 0;
    waitUntil(lock, [this] { return busy == 0; });
    job = nullptr;
  }

private:
  [[noreturn]] void serve() {
    std::unique_lock lock(mutex);
    for (;;) {
      waitUntil(lock, [this] { return wanted > 0; });
      --wanted;
      ++busy;
      lock.unlock();
      job();
      lock.lock();
      if (--busy == 0)
        changed.notify_all();
    }
  }

  // Keeps its core for a moment before it sleeps, since the next step is seldom far off.
  void waitUntil(std::unique_lock<std::mutex> &lock, llvm::function_ref<bool()> isMet) {
    using Clock = std::chrono::steady_clock;
    lock.unlock();
    for (auto end = Clock::now() + std::chrono::milliseconds(4); !isMet() && Clock::now() < end;)
      std::this_thread::yield();
    lock.lock();
    changed.wait(lock, isMet);
  }

  std::mutex mutex;
  std::condition_variable changed;
  llvm::function_ref<void()> job;
  size_t started = 0;
  /// How many more helpers may still join the job, and how many are in it.
  std::atomic<size_t> wanted = 0;
  std::atomic<size_t> busy = 0;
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
  if (count < 2)
    return work();
  // Never destroyed, because its threads still wait on it when the program ends.
  static Helpers &helpers = *new Helpers;
  size_t cores = llvm::parallel::strategy.compute_thread_count();
  helpers.share(work, std::min({count, mostThreads, cores}) - 1);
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
