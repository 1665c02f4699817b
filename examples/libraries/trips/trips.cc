#include <dlfcn.h>

#include <cstdio>

int main(int argc, char **argv) {
  void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : nullptr;
  if (!library) {
    std::fprintf(stderr, "%s\n", argc == 2 ? dlerror() : "usage: trips LIBRARY");
    return 1;
  }
  auto hours = reinterpret_cast<long (*)(long)>(dlsym(library, "hours"));
  std::printf("10 degrees take %ld hours\n", hours(10));
}
