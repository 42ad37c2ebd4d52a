#include "flyover/binary_file.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <fstream>
#include <memory>

#define ZLIB_CONST
#include <zlib.h>

// A file is "RSC7", 12 more bytes, and a raw deflate stream. Inflated, it has a table of blocks, each of which holds
// records of one type. Numbers are little-endian.

namespace flyover {
namespace {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::span<const std::uint8_t>;

// The types of records.
constexpr std::uint32_t map_type = 3545841574;
constexpr std::uint32_t archetype_list_type = 3649811809;
constexpr std::uint32_t interior_type = 164374718;
constexpr std::uint32_t entity_types[]{3461354627, interior_type};
constexpr std::uint32_t archetype_types[]{2195127427, 1991296364, 273704021};

[[noreturn]] void fail_as_corrupt(const std::string& cause) { throw std::runtime_error("is corrupt: " + cause); }

/// Every read goes through this.
Bytes part_of(Bytes bytes, std::uint64_t offset, std::uint64_t size, const char* what) {
  if (offset > bytes.size() || size > bytes.size() - offset) fail_as_corrupt(std::string(what) + " lies past the end");
  return bytes.subspan(static_cast<std::size_t>(offset), static_cast<std::size_t>(size));
}

template <class Number>
Number number_at(Bytes bytes, std::size_t offset, const char* what) {
  Number value;
  std::memcpy(&value, part_of(bytes, offset, sizeof value, what).data(), sizeof value);
  if constexpr (std::is_floating_point_v<Number>) {
    if (!std::isfinite(value)) throw std::runtime_error(std::string(what) + " is not a finite number");
  }
  return value;
}

glm::vec3 vector_at(Bytes bytes, std::size_t offset, const char* what) {
  return {number_at<float>(bytes, offset, what), number_at<float>(bytes, offset + 4, what),
          number_at<float>(bytes, offset + 8, what)};
}

template <class Enum>
Enum enum_at(Bytes bytes, std::size_t offset, Enum last, const char* what) {
  const auto value = number_at<std::uint32_t>(bytes, offset, what);
  if (value > static_cast<std::uint32_t>(last))
    throw std::runtime_error(std::string(what) + ": " + std::to_string(value) + " is not a known value");
  return static_cast<Enum>(value);
}

/// From a record to the end of its block.
struct Record {
  std::uint32_t type;
  Bytes bytes;
};

class Blocks {
 public:
  explicit Blocks(Bytes bytes)
      : bytes_(bytes),
        table_(part_of(bytes, number_at<std::uint64_t>(bytes, 48, "the header") - first_address,
                       row_size * number_at<std::uint16_t>(bytes, 76, "the header"), "the table of blocks")) {}

  [[nodiscard]] Record root() const { return block(number_at<std::uint32_t>(bytes_, 28, "the header")); }

  /// Calls `read` for each record of the list at `offset`, and returns what it gives.
  template <class Item>
  std::vector<Item> list_at(Bytes owner, std::size_t offset, std::span<const std::uint32_t> types,
                            const char* item_name, Item (*read)(const Record&)) const {
    const std::size_t count = number_at<std::uint16_t>(owner, offset + 8, "a list");
    if (count == 0) return {};
    const Bytes pointers = follow(number_at<std::uint64_t>(owner, offset, "a list")).bytes;
    std::vector<Item> items;
    items.reserve(count);
    const auto place = [&] { return item_name + (" " + std::to_string(items.size())); };
    while (items.size() < count) {
      items.push_back(at_place(place, [&] {
        const Record record = follow(number_at<std::uint64_t>(pointers, 8 * items.size(), "its pointer"));
        if (std::find(types.begin(), types.end(), record.type) == types.end())
          throw std::runtime_error("has the unknown type " + std::to_string(record.type));
        return read(record);
      }));
    }
    return items;
  }

 private:
  static constexpr std::uint64_t first_address = 0x50000000;
  static constexpr std::uint64_t row_size = 16;

  /// They count from 1.
  [[nodiscard]] Record block(std::uint64_t number) const {
    if (number == 0 || number > table_.size() / row_size)
      fail_as_corrupt("there is no block " + std::to_string(number));
    const Bytes row = part_of(table_, (number - 1) * row_size, row_size, "a block's row");
    return {number_at<std::uint32_t>(row, 0, "a block's type"),
            part_of(bytes_, number_at<std::uint64_t>(row, 8, "a block's address") - first_address,
                    number_at<std::uint32_t>(row, 4, "a block's size"), "a block")};
  }

  /// A pointer's low 12 bits are a block, and its next 20 an offset into that.
  [[nodiscard]] Record follow(std::uint64_t pointer) const {
    const auto [type, bytes] = block(pointer & 0xfff);
    const std::uint64_t offset = pointer >> 12 & 0xfffff;
    return {type, part_of(bytes, offset, bytes.size() - std::min<std::uint64_t>(offset, bytes.size()), "a record")};
  }

  Bytes bytes_;
  Bytes table_;
};

EntityRecord binary_entity(const Record& record) {
  const Bytes bytes = record.bytes;
  return {{.position = vector_at(bytes, 32, "position"),
           .lod_dist = number_at<float>(bytes, 76, "lodDist"),
           .child_lod_dist = number_at<float>(bytes, 80, "childLodDist"),
           .parent_index = number_at<std::int32_t>(bytes, 72, "parentIndex"),
           .num_children = static_cast<std::uint32_t>(std::max(0, number_at<std::int32_t>(bytes, 88, "numChildren"))),
           .level = enum_at(bytes, 84, lodkit::WorldLevel::slod4, "lodLevel"),
           .priority = enum_at(bytes, 92, lodkit::Priority::optional_low, "priorityLevel")},
          number_at<std::uint32_t>(bytes, 8, "archetypeName"),
          number_at<std::uint32_t>(bytes, 12, "flags"),
          record.type == interior_type};
}

ArchetypeRecord binary_archetype(const Record& record) {
  const Bytes bytes = record.bytes;
  return {number_at<std::uint32_t>(bytes, 88, "name"), number_at<float>(bytes, 8, "lodDist"),
          number_at<float>(bytes, 80, "bsRadius")};
}

}  // namespace

FileRecord read_inflated(std::span<const std::uint8_t> bytes) {
  const Blocks blocks(bytes);
  const auto [type, root] = blocks.root();
  if (type == archetype_list_type)
    return {.archetypes = blocks.list_at(root, 24, archetype_types, "archetype", binary_archetype)};
  if (type != map_type) throw std::runtime_error("holds neither a map nor archetypes");
  return {MapRecord{.parent = number_at<std::uint32_t>(root, 12, "parent"),
                    .content_flags = number_at<std::uint32_t>(root, 20, "contentFlags"),
                    .streaming_extents =
                        Extents{vector_at(root, 32, "streamingExtentsMin"), vector_at(root, 48, "streamingExtentsMax")},
                    .entities = blocks.list_at(root, 96, entity_types, "entity", binary_entity)}};
}

FileRecord read_resource(std::span<const std::uint8_t> file) {
  constexpr std::size_t header_size = 16;
  constexpr std::uint64_t most_inflation = 1032;  // zlib's own bound.
  if (file.empty()) throw std::runtime_error("is empty");
  if (std::memcmp(file.data(), "RSC7", std::min<std::size_t>(file.size(), 4)) != 0)
    throw std::runtime_error("is encrypted, or is not a binary map. CodeWalker can export it as XML.");
  if (file.size() <= header_size) throw std::runtime_error("is cut short");

  // Only the pages that are written take memory.
  const auto room =
      static_cast<std::size_t>(std::min<std::uint64_t>(most_inflation * file.size(), most_binary_bytes) + 1);
  const std::unique_ptr<std::uint8_t[]> inflated(new std::uint8_t[room]);
  z_stream stream{};
  stream.next_in = &file[header_size];
  stream.avail_in = static_cast<uInt>(file.size() - header_size);
  stream.next_out = inflated.get();
  stream.avail_out = static_cast<uInt>(room);
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const int status = inflate(&stream, Z_FINISH);
  const std::string cause = stream.msg != nullptr ? stream.msg : "it cannot be inflated";
  inflateEnd(&stream);
  if (stream.avail_out == 0) throw std::runtime_error("inflates past the limit of 256 MB");
  if (status == Z_BUF_ERROR) throw std::runtime_error("is cut short");
  if (status != Z_STREAM_END) fail_as_corrupt(cause);
  return read_inflated({inflated.get(), room - stream.avail_out});
}

FileRecord read_binary(const std::filesystem::path& file) {
  const std::uintmax_t size = std::filesystem::file_size(file);
  if (size > most_binary_bytes) throw std::runtime_error("is past the limit of 256 MB");
  std::vector<std::uint8_t> bytes(static_cast<std::size_t>(size));
  if (!std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
    throw std::runtime_error("cannot be read");
  return read_resource(bytes);
}

}  // namespace flyover
