#include <winsock2.h>  // It includes <windows.h> in the order that other files need.

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

#include <atomic>
#include <cstdlib>
#include <utility>

#include "devknowledge/settings.hpp"
#include "interrupt.hpp"
#include "process.hpp"
#include "terminal.hpp"

namespace devknowledge::tool {
namespace {

HANDLE handle_of(std::FILE* stream) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
}

// The console outlives this process, and so would its code page.
class Utf8Console {
 public:
  Utf8Console() { SetConsoleOutputCP(CP_UTF8); }
  ~Utf8Console() { SetConsoleOutputCP(previous_); }

 private:
  UINT previous_ = GetConsoleOutputCP();
};

}  // namespace

// Windows calls the handler on a thread of its own.
class Interrupt::Watcher {
 public:
  explicit Watcher(std::stop_source source) {
    target = std::move(source);
    SetConsoleCtrlHandler(on_event, TRUE);
  }
  ~Watcher() { SetConsoleCtrlHandler(on_event, FALSE); }

  static void pass_on() {
    if (received) std::exit(static_cast<int>(STATUS_CONTROL_C_EXIT));
  }

 private:
  // A second Ctrl-C ends the process at once.
  static BOOL WINAPI on_event(DWORD event) {
    if (event > CTRL_BREAK_EVENT || received.exchange(true)) return FALSE;
    target.request_stop();
    return TRUE;
  }

  static inline std::stop_source target{std::nostopstate};
  static inline std::atomic<bool> received = false;
};

Interrupt::Interrupt() : watcher_(std::make_unique<Watcher>(source_)) {}
Interrupt::~Interrupt() = default;
void Interrupt::pass_on() const { watcher_->pass_on(); }

std::vector<std::string> start_process(int /*argc*/, char** /*argv*/) {
  static const Utf8Console console;
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  int count = 0;
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> words;
  for (int i = 1; i < count; ++i) {
    const std::u8string word = std::filesystem::path(wide[i]).u8string();
    words.emplace_back(word.begin(), word.end());
  }
  LocalFree(wide);
  return words;
}

std::filesystem::path cache_folder() { return to_path(read_variable("LOCALAPPDATA")); }

void unset_variable(const char* name) { _wputenv_s(to_path(name).c_str(), L""); }

std::FILE* open_binary_file(const std::filesystem::path& path) {
  return _wfopen(path.c_str(), L"rb");
}

// _isatty() is also true of NUL.
bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

TerminalSize terminal_size(std::FILE* stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen;
  if (GetConsoleScreenBufferInfo(handle_of(stream), &screen) == 0) return {};
  const SMALL_RECT window = screen.srWindow;
  return {static_cast<std::size_t>(window.Bottom - window.Top + 1),
          static_cast<std::size_t>(window.Right - window.Left + 1)};
}

std::FILE* open_pipe_to(const std::string& command) {
  return _wpopen(to_path(command).c_str(), L"wb");
}

bool close_pipe(std::FILE* pipe) { return _pclose(pipe) == 0; }

}  // namespace devknowledge::tool
