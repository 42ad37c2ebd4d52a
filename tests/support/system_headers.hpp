#pragma once

// The real headers whose macros lodkit must survive, as far as they are installed, and then an engine's macros.

#include <utility>  // Boost 1.74 forgets it.

#if __has_include(<boost/asio.hpp>) && !defined(_WIN32)
#define BOOST_ASIO_HAS_STD_INVOKE_RESULT 1  // Boost 1.74 would use std::result_of, which libc++ has dropped.
#include <boost/asio.hpp>
#endif

#include <cerrno>
#include <cfenv>
#include <cfloat>
#include <cinttypes>
#include <climits>
#include <csignal>
#include <cstdio>

#if __has_include(<unistd.h>) && !defined(_WIN32)
#include <arpa/inet.h>
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <syslog.h>
#include <termios.h>
#include <unistd.h>
#endif

#if __has_include(<sys/sysmacros.h>)
#include <sys/sysmacros.h>
#endif

#if __has_include(<X11/Xlib.h>)
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#endif

#include <complex.h>

#include "engine_macros.hpp"
