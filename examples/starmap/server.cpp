#include "starmap/server.hpp"

#include <fstream>
#include <iostream>

#include "starmap/connection.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

namespace starmap {
namespace {

namespace asio = boost::asio;
using Clock = std::chrono::steady_clock;

std::map<std::string, File> read_files(const std::filesystem::path& folder) {
  const std::map<std::filesystem::path, std::string> types{
      {".html", "text/html"}, {".css", "text/css"}, {".js", "text/javascript"}};
  std::map<std::string, File> files;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
    if (!types.contains(path.extension())) continue;
    std::ifstream file(path, std::ios::binary);
    files["/" + path.filename().string()] = {types.at(path.extension()) + "; charset=utf-8",
                                             {std::istreambuf_iterator(file), {}}};
  }
  return files;
}

class Server {
 public:
  Server(const Settings& settings, const std::filesystem::path& web_folder)
      : site_{.settings = settings, .files = read_files(web_folder)},
        acceptor_(events_, {asio::ip::address_v4::loopback(), settings.port}) {}

  void run() {
    asio::signal_set signals(events_, SIGINT, SIGTERM);
    signals.async_wait([&](boost::system::error_code, int) { events_.stop(); });
    accept();
    tick(Clock::now());
    std::cout << "The star map is at http://127.0.0.1:" << acceptor_.local_endpoint().port() << "/" << std::endl;
    events_.run();
  }

 private:
  void accept() {
    acceptor_.async_accept([this](boost::system::error_code fault, asio::ip::tcp::socket socket) {
      if (fault) {
        accepting_ = false;  // Out of descriptors, perhaps: try again on the next tick.
        return;
      }
      serve(std::move(socket), site_);
      accept();
    });
  }

  /// Runs hub work on the event thread, and counts its time.
  void timed(const auto& work) {
    const Clock::time_point start = Clock::now();
    work();
    site_.busy_seconds += std::chrono::duration<double>(Clock::now() - start).count();
  }

  void tick(Clock::time_point due) {
    if (!std::exchange(accepting_, true)) accept();
    ++site_.ticks;
    timed([&] { generate(site_.hub.tick()); });
    const Clock::time_point next = std::max(due + Settings::tick, Clock::now());
    timer_.expires_at(next);
    timer_.async_wait([this, next](boost::system::error_code) { tick(next); });
  }

  void generate(const std::vector<Hub::Generated>& wanted) {
    constexpr std::size_t cubes_a_job = 2048;
    for (std::size_t first = 0; first < wanted.size(); first += cubes_a_job) {
      const auto part = std::span(wanted).subspan(first, std::min(cubes_a_job, wanted.size() - first));
      asio::post(workers_, [this, job = std::vector(part.begin(), part.end())]() mutable {
        for (Hub::Generated& each : job) each.data = generate_cube(each.job.cube);
        asio::post(events_, [this, done = std::move(job)]() mutable { timed([&] { site_.hub.take(done); }); });
      });
    }
  }

  // In this order, so that workers stop first and connections leave the hub before it goes.
  Site site_;
  asio::io_context events_;
  asio::ip::tcp::acceptor acceptor_;
  asio::steady_timer timer_{events_};
  asio::thread_pool workers_;
  bool accepting_ = true;
};

}  // namespace

void run_server(const Settings& settings, const std::filesystem::path& web_folder) {
  Server(settings, web_folder).run();
}

}  // namespace starmap
