// load LIBRARY [FUNCTION NUMBER]: loads the library, binding every symbol, and prints FUNCTION(NUMBER).
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW);
  if (!library) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  if (argc == 4) printf("%ld\n", ((long (*)(long))dlsym(library, argv[2]))(atol(argv[3])));
  return 0;
}
