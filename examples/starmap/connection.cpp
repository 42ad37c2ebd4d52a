#include "starmap/connection.hpp"

#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <nlohmann/json.hpp>

namespace starmap {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
namespace websocket = beast::websocket;
using Clock = std::chrono::steady_clock;

Clock::duration stall_time(const Site& site) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(site.settings.stall_seconds));
}

/// One client. It lives for as long as a read or a write is under way, and leaves the hub when either fails.
class Player : public Outlet, public std::enable_shared_from_this<Player> {
 public:
  Player(beast::tcp_stream stream, Site& site)
      : socket_(std::move(stream)), site_(site), client_(&site.hub.join(*this)) {}
  ~Player() override { drop(); }

  void accept(const http::request<http::empty_body>& request) {
    socket_.next_layer().expires_never();
    socket_.set_option(
        websocket::stream_base::timeout{stall_time(site_), stall_time(site_), /*keep_alive_pings=*/true});
    socket_.read_message_max(Settings::max_message_bytes);
    socket_.binary(true);
    socket_.async_accept(request, [self = shared_from_this()](beast::error_code fault) {
      if (!fault) self->read();
    });
  }

  [[nodiscard]] bool is_busy() const override { return writing_since_.has_value(); }

  void send(lodkit::Bytes message) override {
    outgoing_.assign(message.begin(), message.end());
    writing_since_ = Clock::now();
    socket_.async_write(boost::asio::buffer(outgoing_),
                        [self = shared_from_this()](beast::error_code fault, std::size_t) {
                          self->writing_since_.reset();
                          if (fault) self->drop();
                        });
  }

 private:
  void read() {
    socket_.async_read(incoming_, [self = shared_from_this()](beast::error_code fault, std::size_t) {
      // A client that talks but does not read would never time out by itself.
      const bool stalled = self->writing_since_ && Clock::now() - *self->writing_since_ > stall_time(self->site_);
      if (fault || stalled || self->client_ == nullptr ||
          !self->obey(beast::buffers_to_string(self->incoming_.data()))) {
        return self->drop();
      }
      self->incoming_.clear();
      self->read();
    });
  }

  /// Takes `{"move": [x, y, z]}`, `{"radius": n}` or `{"restart": true}`. False for anything else, or for too many.
  bool obey(const std::string& text) try {
    const auto command = nlohmann::json::parse(text);
    if (command.contains("move")) {
      const auto [x, y, z] = command.at("move").get<std::array<double, 3>>();
      client_->destination = {x, y, z};
      return spend(1);
    }
    if (command.contains("radius")) {
      client_->radius = static_cast<int>(std::clamp(command.at("radius").get<double>(), 0.0, 1000.0));
    } else {
      client_->wants_restart = command.at("restart").get<bool>();
    }
    return spend(10);
  } catch (const nlohmann::json::exception&) {
    return false;
  }

  bool spend(double cost) {
    const std::chrono::duration<double> waited = Clock::now() - std::exchange(last_message_, Clock::now());
    allowance_ =
        std::min(allowance_ + waited.count() * Settings::messages_a_second, Settings::messages_a_second) - cost;
    return allowance_ >= 0;
  }

  void drop() {
    if (client_ != nullptr) site_.hub.leave(*std::exchange(client_, nullptr));
    socket_.next_layer().close();
  }

  websocket::stream<beast::tcp_stream, /*deflateSupported=*/false> socket_;
  Site& site_;
  Hub::Client* client_;
  beast::flat_buffer incoming_;
  Payload outgoing_;
  std::optional<Clock::time_point> writing_since_;
  Clock::time_point last_message_ = Clock::now();
  double allowance_ = Settings::messages_a_second;
};

class Request : public std::enable_shared_from_this<Request> {
 public:
  Request(boost::asio::ip::tcp::socket socket, Site& site) : stream_(std::move(socket)), site_(site) {
    ++site_.open_sockets;
  }
  ~Request() { --site_.open_sockets; }

  void read() {
    stream_.expires_after(stall_time(site_));
    http::async_read(stream_, buffer_, request_, [self = shared_from_this()](beast::error_code fault, std::size_t) {
      if (!fault) self->answer();
    });
  }

 private:
  /// Another site's page may not connect, even through a name of its own that it has pointed at this machine.
  [[nodiscard]] bool is_from_our_page() const {
    const std::string host(request_[http::field::host]), name = host.substr(0, host.find(':'));
    const bool has_origin = request_.count(http::field::origin) > 0;
    return (name == "127.0.0.1" || name == "localhost") &&
           (!has_origin || request_[http::field::origin] == "http://" + host);
  }

  void answer() {
    const std::string target(request_.target()), path = target.substr(0, target.find('?'));
    if (!is_from_our_page())
      return respond(http::status::forbidden, {"text/plain", "This server only serves its own page.\n"});
    if (websocket::is_upgrade(request_)) {
      if (site_.hub.client_count() >= site_.settings.max_clients) {
        return respond(http::status::service_unavailable, {"text/plain", "The server is full.\n"});
      }
      return std::make_shared<Player>(std::move(stream_), site_)->accept(request_);
    }
    if (path == "/status") return respond(http::status::ok, {"application/json", status().dump()});
    const auto file = site_.files.find(path == "/" ? "/index.html" : path);
    if (file == site_.files.end()) return respond(http::status::not_found, {"text/plain", "There is no such page.\n"});
    respond(http::status::ok, file->second);
  }

  [[nodiscard]] nlohmann::json status() const {
    return {{"clients", site_.hub.client_count()},
            {"cubes_needed", site_.hub.cubes_needed()},
            {"cubes_stored", site_.hub.cubes_stored()},
            {"bodies", site_.hub.body_count()},
            {"ticks", site_.ticks},
            {"busy_seconds", site_.busy_seconds}};
  }

  void respond(http::status code, const File& file) {
    response_ = {code, request_.version(), file.content};
    response_.set(http::field::content_type, file.type);
    response_.keep_alive(false);
    response_.prepare_payload();
    http::async_write(stream_, response_, [self = shared_from_this()](beast::error_code, std::size_t) {});
  }

  beast::tcp_stream stream_;
  Site& site_;
  beast::flat_buffer buffer_;
  http::request<http::empty_body> request_;
  http::response<http::string_body> response_;
};

}  // namespace

void serve(boost::asio::ip::tcp::socket socket, Site& site) {
  constexpr std::size_t most_waiting_requests = 256;
  if (site.open_sockets >= most_waiting_requests) return;
  beast::error_code ignored;
  socket.set_option(boost::asio::ip::tcp::no_delay(true), ignored);
  std::make_shared<Request>(std::move(socket), site)->read();
}

}  // namespace starmap
