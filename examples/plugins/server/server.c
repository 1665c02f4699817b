#include <dlfcn.h>
#include <stdio.h>

// What the plugins may call.
long server_quota(void) { return 5000; }

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    void *plugin = dlopen(argv[i], RTLD_NOW);
    long (*handle)(long) = plugin ? dlsym(plugin, "handle") : NULL;
    if (!handle) {
      fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
    printf("%s: %ld\n", argv[i], handle(3));
  }
}
