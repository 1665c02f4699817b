#include <stdlib.h>
char *buffer;
__attribute__((destructor)) static void release(void) {
  if (!buffer) buffer = malloc(8);
  free(buffer);
}
