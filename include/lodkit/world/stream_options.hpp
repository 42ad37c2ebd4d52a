#pragma once

namespace lodkit {

struct StreamOptions {
  float margin = 0;  ///< A map stays until every eye is this far outside its box, on some axis.
};

}  // namespace lodkit
