#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"

int main(int argc, char** argv) {
  Catch::Session session;
  session.configData().filenamesAsTags = true;  // CTest finds each feature's cases by them.
  return session.run(argc, argv);
}
