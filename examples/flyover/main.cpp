#include <iostream>

#include "flyover/app.hpp"

int main(int argc, char** argv) { return flyover::run({argv, argv + argc}, std::cout, std::cerr); }
