#include "starmap/connection.hpp"

#include <functional>

#include <boost/asio/steady_timer.hpp>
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

using websocket::close_code;

constexpr std::size_t most_open_requests = 256;
constexpr std::chrono::seconds request_time{2};  ///< To send a request and take its answer.
constexpr std::chrono::seconds closing_time{1};  ///< To take a Close frame and answer it.

Clock::duration stall_time(const Site& site) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(site.settings.stall_seconds));
}

/// One client. It lives for as long as a read, a write or its deadline is under way.
class Player : public Outlet, public std::enable_shared_from_this<Player> {
 public:
  Player(beast::tcp_stream stream, Site& site)
      : socket_(std::move(stream)), deadline_(socket_.get_executor()), site_(site) {}
  ~Player() override { leave_hub(); }

  void accept(const http::request<http::empty_body>& request) {
    socket_.next_layer().expires_never();
    socket_.binary(true);
    set_deadline(request_time, &Player::disconnect);
    socket_.async_accept(request, [self = shared_from_this()](beast::error_code fault) {
      if (fault) return self->disconnect();
      self->join_hub();
    });
  }

  [[nodiscard]] bool is_busy() const override { return writing_since_.has_value(); }

  void send(lodkit::Bytes message) override {
    outgoing_.assign(message.begin(), message.end());
    writing_since_ = Clock::now();
    socket_.async_write(boost::asio::buffer(outgoing_),
                        [self = shared_from_this()](beast::error_code fault, std::size_t) {
                          self->writing_since_.reset();
                          if (fault) self->disconnect();
                        });
  }

 private:
  void join_hub() {
    // A page cannot read the status of a refused handshake, but it can read a Close frame.
    if (site_.hub.client_count() >= site_.settings.max_clients)
      return drop({close_code::try_again_later, "The server is full."});
    client_ = &site_.hub.join(*this);
    await_command();
  }

  void leave_hub() {
    if (client_ != nullptr) site_.hub.leave(*client_);
    client_ = nullptr;
  }

  void await_command() {
    incoming_.clear();
    set_deadline(stall_time(site_), &Player::drop_as_silent);
    read();
  }

  /// Reads at most one byte more than a command may have.
  void read() {
    const std::size_t room = Settings::max_message_bytes + 1 - incoming_.size();
    socket_.async_read_some(incoming_, room, [self = shared_from_this()](beast::error_code fault, std::size_t) {
      if (self->client_ == nullptr) return;  // It has been dropped meanwhile.
      if (fault) return self->disconnect();
      self->take_incoming();
    });
  }

  void take_incoming() {
    if (incoming_.size() > Settings::max_message_bytes) return drop({close_code::too_big, "The command is too long."});
    if (!socket_.is_message_done()) return read();
    // A client that talks but does not read would never miss its deadline.
    if (writing_since_ && Clock::now() - *writing_since_ > stall_time(site_))
      return drop({close_code::policy_error, "The client does not read."});
    const std::optional<double> cost = obey(beast::buffers_to_string(incoming_.data()));
    if (!cost) return drop({close_code::bad_payload, "That is not a command."});
    if (!spend(*cost)) return drop({close_code::policy_error, "Too many commands."});
    await_command();
  }

  /// Takes `{"move": [x, y, z]}`, `{"radius": n}` or `{"restart": true}`, and returns its cost. Empty for anything
  /// else.
  std::optional<double> obey(const std::string& text) try {
    const auto command = nlohmann::json::parse(text);
    if (command.contains("move")) {
      const auto [x, y, z] = command.at("move").get<std::array<double, 3>>();
      client_->destination = {x, y, z};
      return 1;
    }
    if (command.contains("radius")) {
      client_->radius = static_cast<int>(std::clamp(command.at("radius").get<double>(), 0.0, 1000.0));
    } else {
      client_->wants_restart = command.at("restart").get<bool>();
    }
    return 10;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }

  bool spend(double cost) {
    const std::chrono::duration<double> waited = Clock::now() - std::exchange(last_message_, Clock::now());
    allowance_ =
        std::min(allowance_ + waited.count() * Settings::messages_a_second, Settings::messages_a_second) - cost;
    return allowance_ >= 0;
  }

  /// Replaces the last deadline.
  void set_deadline(Clock::duration time, void (Player::*action)()) {
    deadline_.expires_after(time);
    deadline_.async_wait([self = shared_from_this(), action](beast::error_code cancelled) {
      // A wait that has already ended cannot be cancelled, so the expiry tells whether it was replaced.
      if (!cancelled && self->deadline_.expiry() <= Clock::now()) std::invoke(action, *self);
    });
  }

  void drop_as_silent() { drop({close_code::policy_error, "No command came in time."}); }

  /// Frees the client's place at once, and tells it why if it takes that in time.
  void drop(const websocket::close_reason& reason) {
    leave_hub();
    if (!socket_.is_open()) return disconnect();
    set_deadline(closing_time, &Player::disconnect);
    socket_.async_close(reason, [self = shared_from_this()](beast::error_code) { self->disconnect(); });
  }

  void disconnect() {
    leave_hub();
    deadline_.expires_at(Clock::time_point::max());
    socket_.next_layer().close();
  }

  websocket::stream<beast::tcp_stream, /*deflateSupported=*/false> socket_;
  boost::asio::steady_timer deadline_;
  Site& site_;
  Hub::Client* client_ = nullptr;  ///< While it is in the hub.
  beast::flat_buffer incoming_;
  Payload outgoing_;
  std::optional<Clock::time_point> writing_since_;
  Clock::time_point last_message_ = Clock::now();
  double allowance_ = Settings::messages_a_second;
};

class Request : public std::enable_shared_from_this<Request> {
 public:
  Request(boost::asio::ip::tcp::socket socket, Site& site)
      : stream_(std::move(socket)), socket_(&stream_.socket()), site_(site) {
    site_.requests.push_back(socket_);
  }
  ~Request() { std::erase(site_.requests, socket_); }

  void read() {
    stream_.expires_after(request_time);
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
    if (websocket::is_upgrade(request_)) return std::make_shared<Player>(std::move(stream_), site_)->accept(request_);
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
  boost::asio::ip::tcp::socket* socket_;  ///< Its entry in `Site::requests`.
  Site& site_;
  beast::flat_buffer buffer_;
  http::request<http::empty_body> request_;
  http::response<http::string_body> response_;
};

}  // namespace

void serve(boost::asio::ip::tcp::socket socket, Site& site) {
  beast::error_code ignored;
  // The oldest gives way, so that idle sockets cannot lock others out.
  if (site.requests.size() >= most_open_requests) {
    site.requests.front()->close(ignored);
    site.requests.pop_front();
  }
  socket.set_option(boost::asio::ip::tcp::no_delay(true), ignored);
  std::make_shared<Request>(std::move(socket), site)->read();
}

}  // namespace starmap
