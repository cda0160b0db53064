// The `lanewright pass` process, which answers one line of JSON with another.
#pragma once

#include <llvm/Support/Errno.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <mutex>
#include <optional>
#include <spawn.h>
#include <string>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lanewright {
using namespace llvm;

/// One for each compiler process. It starts at the first question, and ends with the compiler.
class Session {
public:
  static Session &shared() {
    static Session session;
    return session;
  }

  /// Held for all the questions about one function, since ThinLTO compiles on many threads.
  std::mutex turn;

  /// Gives nothing once anything has failed, and the caller then leaves the code as it is.
  std::optional<json::Object> ask(StringRef question, json::Value details) {
    if (isOver || (channel < 0 && !start())) return {};
    std::string text, complaint;
    raw_string_ostream(text) << json::Value(json::Object{{question, std::move(details)}}) << '\n';
    send(text);
    // Its standard error shares the channel, so that a build tool never waits on an open pipe.
    while (std::optional<std::string> line = receive()) {
      if (!StringRef(*line).starts_with("{")) {
        StringRef cause = *line;
        if (cause.consume_front("error: ") || complaint.empty()) {
          cause.consume_front("warning: ");
          complaint = cause.str();
        }
        continue;
      }
      Expected<json::Value> reply = json::parse(*line);
      if (!reply) return giveUp("unreadable reply: " + toString(reply.takeError()));
      json::Object &fields = *reply->getAsObject();
      if (!complaint.empty()) warnOnce(complaint);
      return std::move(fields);
    }
    return giveUp(complaint.empty() ? silence : complaint);
  }

  std::nullopt_t giveUp(const Twine &cause) {
    warnOnce(cause + "; compiling without the pass");
    if (channel >= 0) {
      close(std::exchange(channel, -1));
      kill(child, SIGKILL);
      sys::RetryAfterSignal(-1, waitpid, child, nullptr, 0);
    }
    isOver = true;
    return std::nullopt;
  }

private:
  int channel = -1;
  pid_t child = 0;
  bool isOver = false, hasWarned = false;
  std::string unread, silence;

  /// It bypasses the compiler's diagnostics, where -Werror would turn it into a broken build.
  void warnOnce(const Twine &message) {
    if (!std::exchange(hasWarned, true)) errs() << ("warning: lanewright: " + message + "\n").str();
  }

  bool start() {
    unsigned patience = 60'000;
    const char *setting = getenv("LANEWRIGHT_PASS_TIMEOUT_MS");
    if (setting && *setting && (StringRef(setting).getAsInteger(10, patience) || !patience)) {
      giveUp("LANEWRIGHT_PASS_TIMEOUT_MS must be a number above 0");
      return false;
    }
    int ends[2];
    int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? errno : spawn(ends);
    if (error) {
      giveUp("cannot run `lanewright` from the PATH: " + sys::StrError(error));
      return false;
    }
    channel = ends[0];
    const timeval limit{patience / 1000, patience % 1000 * 1000L};
    for (const int direction : {SO_RCVTIMEO, SO_SNDTIMEO})
      setsockopt(channel, SOL_SOCKET, direction, &limit, sizeof limit);
    return true;
  }

  int spawn(const int (&ends)[2]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
    const char *arguments[] = {
        "lanewright",          "pass", "--sources", LANEWRIGHT_SOURCES, "--llvm-tools",
        LANEWRIGHT_LLVM_TOOLS, nullptr};
    const int error = posix_spawnp(&child, arguments[0], &actions, nullptr,
                                   const_cast<char **>(arguments), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error) close(ends[0]);
    return error;
  }

  /// A failure shows as a missing reply.
  void send(StringRef text) {
    while (!text.empty()) {
      const ssize_t sent =
          sys::RetryAfterSignal(-1, ::send, channel, text.data(), text.size(), MSG_NOSIGNAL);
      if (sent < 0) return;
      text = text.drop_front(sent);
    }
  }

  std::optional<std::string> receive() {
    size_t end = unread.find('\n');
    while (end == std::string::npos) {
      char buffer[1 << 14];
      const ssize_t count = sys::RetryAfterSignal(-1, ::read, channel, +buffer, sizeof buffer);
      if (count <= 0) {
        silence = count < 0 && errno == EAGAIN ? "no reply within LANEWRIGHT_PASS_TIMEOUT_MS"
                                               : "`lanewright pass` ended without a reply";
        return {};
      }
      unread.append(buffer, count);
      end = unread.find('\n', unread.size() - count);
    }
    std::string line = unread.substr(0, end);
    unread.erase(0, end + 1);
    return line;
  }
};

/// Reads a field of a reply. The two sides are built from the same sources, so it is there.
template <class T> T field(const json::Object &object, StringRef name) {
  T value{};
  json::Path::Root root;
  if (const json::Value *found = object.get(name)) fromJSON(*found, value, root);
  return value;
}

} // namespace lanewright
